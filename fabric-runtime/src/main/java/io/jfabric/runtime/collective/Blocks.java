package io.jfabric.runtime.collective;

/** Some elements, cut into one block for each rank as evenly as can be. Reused. */
final class Blocks {
    private static final long LARGE = 32 << 10;
    private static final long LARGE_BLOCK = 1 << 10;

    private long count;
    private int elementSize;
    private int ranks;

    Blocks of(long newCount, int newElementSize, int newRanks) {
        count = newCount;
        elementSize = newElementSize;
        ranks = newRanks;
        return this;
    }

    /** Tells whether so many bytes take longer than the extra steps of an algorithm that moves them less often. */
    static boolean isLarge(long byteSize, int ranks) {
        return byteSize >= LARGE && byteSize / ranks >= LARGE_BLOCK;
    }

    /** Returns the byte offset of a block; that of block {@code ranks} is the end. */
    long start(int block) {
        return (block * (count / ranks) + Math.min(block, count % ranks)) * elementSize;
    }

    long length(int block) {
        return start(block + 1) - start(block);
    }
}
