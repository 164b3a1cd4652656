package io.jfabric.runtime.collective;

import io.jfabric.Memory;
import java.lang.foreign.Arena;

/**
 * Lends the memory in which requests stage their values. A few buffers of each power of two are kept for good. What they
 * cannot serve comes from the heap, and is garbage afterwards.
 */
final class SpareBuffers {
    private static final int SMALLEST = 10;
    private static final int LARGEST = 22;
    private static final int MOST_OF_A_SIZE = 64;
    private static final int MOST_BYTES_OF_A_SIZE = 8 << 20;
    private static final int CACHE_LINE = 64;

    private final Arena arena = Arena.ofAuto();

    // By the logarithm of their size.
    private final Memory[][] free = new Memory[LARGEST + 1][MOST_OF_A_SIZE];
    private final int[] freeCounts = new int[LARGEST + 1];
    private final int[] made = new int[LARGEST + 1];

    /** Returns at least so many bytes, whose contents are undefined. */
    Memory take(long byteSize) {
        int size = Long.SIZE - Long.numberOfLeadingZeros(Math.max(byteSize, 1 << SMALLEST) - 1);
        return size <= LARGEST && freeCounts[size] > 0 ? free[size][--freeCounts[size]] : make(size, byteSize);
    }

    private Memory make(int size, long byteSize) {
        if (size > LARGEST || made[size] == Math.min(MOST_OF_A_SIZE, MOST_BYTES_OF_A_SIZE >> size)) {
            return Memory.wrap(new long[Math.toIntExact(Math.ceilDiv(byteSize, Long.BYTES))]);
        }
        Memory buffer = Memory.wrap(arena.allocate(1L << size, CACHE_LINE));
        made[size]++;
        return buffer;
    }

    /** Takes back a buffer that no operation uses any more. */
    void giveBack(Memory buffer) {
        if (buffer.isNative()) {
            int size = Long.numberOfTrailingZeros(buffer.byteSize());
            free[size][freeCounts[size]++] = buffer;
        }
    }
}
