package io.jfabric.bufpool;

/**
 * How a pool cuts its chunks. Each figure follows from those before it.
 *
 * @param objectSize the bytes that the user needs in a buffer
 * @param alignment the power of two at a multiple of which each buffer starts
 * @param entrySize the object size, rounded up to the alignment
 * @param allocationAlignment the power of two of which a chunk's address and size are multiples
 * @param chunkCount the entries in a chunk: all that fit
 * @param allocationSize the bytes of a chunk
 */
public record PoolGeometry(
        int objectSize, int alignment, int entrySize, int allocationAlignment, int chunkCount, long allocationSize) {
    /** The largest object size, alignment and chunk count. */
    public static final int LIMIT = 1 << 30;

    /**
     * Derives a geometry. A chunk is the smallest multiple of the allocation alignment that holds
     * {@code minChunkCount} entries, and then offers as many as fit.
     *
     * @throws IllegalArgumentException if a figure is not from 1 to {@link #LIMIT}, or an alignment is no power of two
     */
    public static PoolGeometry derive(int objectSize, int alignment, int allocationAlignment, int minChunkCount) {
        checkRange("object size", objectSize);
        checkRange("chunk count", minChunkCount);
        checkAlignment("alignment", alignment);
        checkAlignment("allocation alignment", allocationAlignment);
        int entrySize = (int) roundUp(objectSize, alignment);
        int chunkAlignment = Math.max(alignment, allocationAlignment);
        long allocationSize = roundUp((long) entrySize * minChunkCount, chunkAlignment);
        long chunkCount = allocationSize / entrySize;
        checkRange("chunk count", chunkCount);
        return new PoolGeometry(objectSize, alignment, entrySize, chunkAlignment, (int) chunkCount, allocationSize);
    }

    private static long roundUp(long size, int alignment) {
        return Math.ceilDiv(size, alignment) * alignment;
    }

    private static void checkRange(String what, long value) {
        if (value < 1 || value > LIMIT) {
            throw new IllegalArgumentException("the " + what + " must be from 1 to " + LIMIT + ", not " + value);
        }
    }

    private static void checkAlignment(String what, int value) {
        checkRange(what, value);
        if (Integer.bitCount(value) != 1) {
            throw new IllegalArgumentException("the " + what + " must be a power of two, not " + value);
        }
    }
}
