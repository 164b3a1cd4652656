package io.jfabric.bufpool;

/**
 * The sizes and alignments with which a pool divides its chunks into buffers. {@link #derive} computes them.
 *
 * @param objectSize the bytes that the user needs in a buffer
 * @param alignment the alignment of each buffer, a power of two
 * @param entrySize the object size, rounded up to the alignment
 * @param allocationAlignment the alignment of a chunk's address and size, a power of two
 * @param chunkCount the number of buffers that fit in a chunk
 * @param allocationSize the bytes of a chunk
 */
public record PoolGeometry(
        int objectSize, int alignment, int entrySize, int allocationAlignment, int chunkCount, long allocationSize) {
    /** The largest object size, alignment and chunk count. */
    public static final int LIMIT = 1 << 30;

    /**
     * Derives a geometry. A chunk is the smallest multiple of the allocation alignment that holds {@code minChunkCount}
     * entries. The chunk then gets as many entries as fit, which may be more.
     *
     * @throws IllegalArgumentException if an argument is not from 1 to {@link #LIMIT}, or an alignment is not a power
     *     of two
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
