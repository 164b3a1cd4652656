package io.jfabric.streams.meeting;

import io.jfabric.streams.ring.Mirror;
import io.jfabric.streams.ring.Ring;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The memory of a stream's two rings.
 *
 * @param mirror what carries the outbound ring to the reader, unless that shares it
 * @param release frees the memory
 */
public record RingMemory(
        MemorySegment inbound,
        MemorySegment outbound,
        @Nullable Mirror mirror,
        Runnable release) {
    static final long SIZE = 2L * Ring.SIZE;

    private static final AtomicLong TAKEN = new AtomicLong();

    /** Counts one stream's rings against the process's bound, makes them, and gives the count back if that throws. */
    static <T> T withinBound(StreamSettings settings, Supplier<T> allocation) throws IOException {
        try {
            if (TAKEN.addAndGet(SIZE) > settings.memory()) {
                throw new IOException("the rings of other streams have taken all of FI_STREAMS_MEMORY");
            }
            return allocation.get();
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            giveBack();
            throw e;
        }
    }

    static void giveBack() {
        TAKEN.addAndGet(-SIZE);
    }
}
