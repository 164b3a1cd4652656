package io.jfabric.verbs;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jfabric.os.Descriptor;
import io.jfabric.os.OsException;
import io.jfabric.os.Routine;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** The interrupts of one completion queue, which show as events on a descriptor. */
public final class CompletionChannel {
    public final long pointer;
    private final Routine getEvent;
    private final Routine acknowledge;
    private final Routine arm;
    private final Resources resources;
    private final MemorySegment event = Arena.ofAuto().allocate(JAVA_LONG, 2);

    /** Makes a channel, or throws an {@link OsException}. */
    public CompletionChannel(ProtectionDomain domain, Resources resources) {
        this.resources = resources;
        getEvent = domain.verbs.get("ibv_get_cq_event");
        acknowledge = domain.verbs.get("ibv_ack_cq_events");
        arm = Routine.at(domain.context + Abi.IbvContext.OPS__REQ_NOTIFY_CQ);
        pointer = resources.own(
                domain.verbs.get("ibv_create_comp_channel").create(domain.context, 0, 0, 0),
                "ibv_destroy_comp_channel");
    }

    /** Returns a further descriptor, which closes with the channel. The first makes the channel non-blocking. */
    public Descriptor openDescriptor() {
        Descriptor copy = Descriptor.nonBlockingCopyOf(Struct.intAt(pointer + Abi.IbvCompChannel.FD));
        resources.atClose(copy::close);
        return copy;
    }

    /** Takes the events so far, asks for one at the queue's next completion, and tells whether the card has agreed. */
    public boolean arm(long queue) {
        while ((int) getEvent.call(pointer, event.address(), event.address() + Long.BYTES, 0) == 0) {
            acknowledge.call(queue, 1, 0, 0);
        }
        return (int) arm.call(queue) == 0;
    }
}
