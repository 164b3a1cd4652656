package io.jfabric.verbs.card;

import io.jfabric.os.Routine;
import io.jfabric.os.Window;
import io.jfabric.verbs.Abi;
import io.jfabric.verbs.ProtectionDomain;
import io.jfabric.verbs.Resources;
import io.jfabric.verbs.Struct;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A completion queue, and the batch that has last been read from it. */
final class CompletionReader {
    static final int BATCH = 32;

    final long pointer;
    private final Routine poll;

    /** Kept reachable for the sake of {@link #entries}. */
    private final MemorySegment batch = Arena.ofAuto().allocate((long) BATCH * Abi.IbvWc.SIZEOF, Long.BYTES);

    private final long entries = batch.address();

    /** Makes a queue, which raises events on a channel unless that is 0. */
    CompletionReader(ProtectionDomain domain, Resources resources, int size, long channel) {
        poll = Routine.at(domain.context + Abi.IbvContext.OPS__POLL_CQ);
        pointer = resources.own(
                domain.verbs.get("ibv_create_cq").create(domain.context, size, 0, channel, 0, 0), "ibv_destroy_cq");
    }

    /** Reads a batch, and returns its length, which is negative if the queue has failed. */
    int read() {
        return (int) poll.call(pointer, BATCH, entries, 0);
    }

    long id(int entry) {
        return Window.get(entries + (long) entry * Abi.IbvWc.SIZEOF + Abi.IbvWc.WR_ID);
    }

    /** Returns a field of {@link Abi.IbvWc} that is an {@code int}. */
    int get(int entry, int field) {
        return Struct.intAt(entries + (long) entry * Abi.IbvWc.SIZEOF + field);
    }
}
