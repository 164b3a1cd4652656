package io.jfabric.efa.verbs;

import io.jfabric.os.Descriptor;
import io.jfabric.os.OsException;
import io.jfabric.os.Routine;
import io.jfabric.os.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A completion queue. A batch is copied out first, so that nothing else is called while the library's lock is held. */
final class Completions {
    static final int BATCH = 32;

    /** The newest field of {@code efadv_cq_init_attr} that is set ends here. */
    private static final int EFA_ATTRIBUTES = Abi.EfadvCqInitAttr.WC_FLAGS + Long.BYTES;

    /** The longest sleep on a card that cannot interrupt. */
    private static final long NAP_NANOS = 5_000_000;

    /** One completion. Reused. */
    static final class Entry {
        long id;
        boolean failed;
        int vendorError;
        boolean isWrite;
        int length;
        int data;
        int handleNumber;
        int queuePair;
    }

    final long queue;
    private final Entry[] entries = Stream.generate(Entry::new).limit(BATCH).toArray(Entry[]::new);
    private final MemorySegment scratch =
            Arena.ofAuto().allocate(Abi.IbvPollCqAttr.SIZEOF + 3L * Long.BYTES, Long.BYTES);
    private final Resources resources;

    private final boolean longEntries;
    private final Routine start;
    private final Routine next;
    private final Routine end;
    private final Routine opcode;
    private final Routine vendorError;
    private final Routine length;
    private final Routine data;
    private final Routine handleNumber;
    private final Routine queuePair;
    private long channel;
    private @Nullable Descriptor events;

    /** A write's whole length is in the long form of entry, which libfabric gets by asking for the source's GID. */
    Completions(Resources resources, int size, boolean longEntries) {
        this.longEntries = longEntries;
        this.resources = resources;

        queue = resources.own(createWithInterrupts(size), "ibv_destroy_cq");
        start = Routine.at(queue + Abi.IbvCqEx.START_POLL);
        next = Routine.at(queue + Abi.IbvCqEx.NEXT_POLL);
        end = Routine.at(queue + Abi.IbvCqEx.END_POLL);
        opcode = Routine.at(queue + Abi.IbvCqEx.READ_OPCODE);
        vendorError = Routine.at(queue + Abi.IbvCqEx.READ_VENDOR_ERR);
        length = Routine.at(queue + Abi.IbvCqEx.READ_BYTE_LEN);
        data = Routine.at(queue + Abi.IbvCqEx.READ_IMM_DATA);
        handleNumber = Routine.at(queue + Abi.IbvCqEx.READ_SLID);
        queuePair = Routine.at(queue + Abi.IbvCqEx.READ_SRC_QP);
    }

    private long createWithInterrupts(int size) {
        try {
            channel = resources.own(
                    resources.verbs.get("ibv_create_comp_channel").create(resources.context, 0, 0, 0),
                    "ibv_destroy_comp_channel");
            Descriptor descriptor = Descriptor.nonBlockingCopyOf(Struct.intAt(channel + Abi.IbvCompChannel.FD));
            resources.atClose(descriptor::close);
            long created = create(size, channel);
            events = descriptor;
            return created;
        } catch (OsException olderCard) {
            return create(size, 0);
        }
    }

    private long create(int size, long interrupts) {
        try (Arena arena = Arena.ofConfined()) {
            Struct wanted = new Struct(arena, Abi.IbvCqInitAttrEx.SIZEOF)
                    .setInt(Abi.IbvCqInitAttrEx.CQE, size)
                    .setLong(Abi.IbvCqInitAttrEx.CHANNEL, interrupts)
                    .setLong(Abi.IbvCqInitAttrEx.WC_FLAGS, Abi.IBV_WC_STANDARD_FLAGS);
            Struct efa = new Struct(arena, EFA_ATTRIBUTES)
                    .setLong(Abi.EfadvCqInitAttr.WC_FLAGS, longEntries ? Abi.EFADV_WC_EX_WITH_SGID : 0);
            return resources
                    .verbs
                    .get("efadv_create_cq")
                    .create(resources.context, wanted.address(), efa.address(), EFA_ATTRIBUTES);
        }
    }

    Entry get(int index) {
        return entries[index];
    }

    /** Reads up to a batch, and returns its length. */
    int read() {
        if ((int) start.call(queue, scratch.address() + 2 * Long.BYTES, 0, 0) != 0) {
            return 0;
        }
        int count = 0;
        do {
            copy(entries[count++]);
        } while (count < BATCH && (int) next.call(queue) == 0);
        end.call(queue);
        return count;
    }

    private void copy(Entry entry) {
        entry.id = Window.get(queue + Abi.IbvCqEx.WR_ID);
        entry.failed = Struct.intAt(queue + Abi.IbvCqEx.STATUS) != 0;
        if (entry.failed) {
            entry.vendorError = (int) vendorError.call(queue);
        } else if ((entry.id & ReceiveQueue.MARK) != 0) {
            entry.isWrite = (int) opcode.call(queue) == Abi.IBV_WC_RECV_RDMA_WITH_IMM;
            entry.length = (int) length.call(queue);
            entry.data = entry.isWrite ? (int) data.call(queue) : 0;
            entry.handleNumber = (int) handleNumber.call(queue);
            entry.queuePair = (int) queuePair.call(queue);
        }
    }

    /** Returns the descriptor of the interrupts, if the card has them. */
    List<Integer> wakeDescriptors() {
        return events == null ? List.of() : List.of(events.number());
    }

    /** Asks for an interrupt at the next completion, and returns how long that can be relied on. */
    long prepareToSleep() {
        if (events == null) {
            return NAP_NANOS;
        }
        while ((int) resources
                        .verbs
                        .get("ibv_get_cq_event")
                        .call(channel, scratch.address(), scratch.address() + Long.BYTES, 0)
                == 0) {
            resources.verbs.get("ibv_ack_cq_events").call(queue, 1, 0, 0);
        }
        if ((int) Routine.at(resources.context + Abi.IbvContext.OPS__REQ_NOTIFY_CQ)
                        .call(queue)
                != 0) {
            return NAP_NANOS;
        }

        return Long.MAX_VALUE;
    }
}
