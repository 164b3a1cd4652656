package io.jfabric.hmem;

import io.jfabric.FabricException;
import io.jfabric.Memory;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One transfer's use of a {@link StagingBuffer}, within one range of device memory. It reads ahead of its caller, or gathers what
 * the caller writes, so that the device makes few and long copies while the caller moves the bytes in small pieces.
 */
final class Staging {
    private final StagingBuffer buffer;

    // What each slot holds: an offset in the memory, and a length.
    private final long[] starts = new long[StagingBuffer.SLOTS];
    private final int[] lengths = new int[StagingBuffer.SLOTS];
    private Memory memory = Memory.NONE;
    private boolean inward;
    private long end;

    /** The slot that the caller is at. */
    private int slot;

    /** Where the next copy from the device starts. */
    private long fetched;

    Staging(StagingBuffer buffer) {
        this.buffer = buffer;
    }

    /** Starts on the range from an offset to an end, or returns {@code null} if no buffer is free. */
    static @Nullable Staging open(Memory memory, long offset, long end, boolean inward) {
        StagingBuffer buffer = StagingBuffer.take(memory, offset);
        if (buffer == null) {
            return null;
        }
        Staging staging = buffer.staging;
        staging.memory = memory;
        staging.inward = inward;
        staging.end = end;
        staging.slot = 0;
        staging.fetched = offset;
        Arrays.fill(staging.lengths, 0);
        return staging;
    }

    /** Tells whether the bytes at an offset can be moved next. Reads must come in order. */
    boolean covers(Memory other, long offset, long otherEnd, boolean otherInward) {
        return memory.equals(other)
                && end == otherEnd
                && inward == otherInward
                && (inward || (offset >= starts[slot] && offset < starts[slot] + lengths[slot]));
    }

    /** Copies bytes between the device and host memory. A write is complete only after {@link #finish}. */
    void move(long offset, MemorySegment host, long at, long count) {
        for (long done = 0; done < count; ) {
            done += inward
                    ? write(offset + done, host, at + done, count - done)
                    : read(offset + done, host, at + done, count - done);
        }
    }

    private long read(long offset, MemorySegment target, long at, long count) {
        fetchAhead();
        buffer.await(slot);
        long within = offset - starts[slot];
        long run = Math.min(count, lengths[slot] - within);
        MemorySegment.copy(buffer.bytes, StagingBuffer.offsetOf(slot) + within, target, at, run);
        if (within + run == lengths[slot]) {
            lengths[slot] = 0;
            slot = (slot + 1) % StagingBuffer.SLOTS;
        }
        return run;
    }

    private void fetchAhead() {
        for (int i = 0; i < StagingBuffer.SLOTS && fetched < end; i++) {
            int next = (slot + i) % StagingBuffer.SLOTS;
            if (lengths[next] == 0) {
                starts[next] = fetched;
                lengths[next] = (int) Math.min(StagingBuffer.SLOT_BYTES, end - fetched);
                buffer.start(next, memory, fetched, lengths[next], false);
                fetched += lengths[next];
            }
        }
    }

    private long write(long offset, MemorySegment source, long at, long count) {
        if (offset != starts[slot] + lengths[slot]) {
            flush();
        }
        if (lengths[slot] == 0) {
            buffer.await(slot);
            starts[slot] = offset;
        }
        int run = (int) Math.min(count, StagingBuffer.SLOT_BYTES - lengths[slot]);
        MemorySegment.copy(source, at, buffer.bytes, StagingBuffer.offsetOf(slot) + lengths[slot], run);
        lengths[slot] += run;
        if (lengths[slot] == StagingBuffer.SLOT_BYTES) {
            flush();
        }
        return run;
    }

    private void flush() {
        if (inward && lengths[slot] > 0) {
            buffer.start(slot, memory, starts[slot], lengths[slot], true);
            lengths[slot] = 0;
            slot = (slot + 1) % StagingBuffer.SLOTS;
        }
    }

    /** Returns when all that has been written is on the device. This object is then no longer the caller's, even if this throws. */
    void finish() {
        try {
            flush();
        } finally {
            memory = Memory.NONE;
            buffer.giveBack();
        }
    }

    /** Does the same for a transfer that has failed, without starting another copy. */
    void abandon() {
        lengths[slot] = 0;
        try {
            finish();
        } catch (FabricException alsoFailed) {
            // the transfer has its error
        }
    }
}
