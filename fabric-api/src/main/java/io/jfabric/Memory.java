package io.jfabric;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/**
 * Bytes that operations can send from or receive into. Wrap a buffer once and reuse the wrapper: operations take an
 * offset and a count, both in bytes, so no slice is needed.
 *
 * <p>No memory needs to be registered. Memory from {@link Domain#allocate} is the fastest, and for large messages
 * native memory is faster than an array.
 *
 * <p>A pending operation keeps its memory reachable. If the memory's arena is closed under it, the operation fails.
 */
public sealed class Memory permits MemoryRegion {
    /** No bytes at all, for operations of length zero. */
    public static final Memory NONE = new Memory(MemorySegment.NULL);

    private final MemorySegment segment;
    private final long byteSize;
    private final boolean readOnly;

    /** Set once a region has been closed. It stands here so that {@link #isAlive} need not be a virtual call. */
    volatile boolean closed;

    Memory(MemorySegment segment) {
        this.segment = segment;
        this.byteSize = segment.byteSize();
        this.readOnly = segment.isReadOnly();
    }

    /** Wraps a segment of any kind. A confined one ties its operations, and their progress, to its thread. */
    public static Memory wrap(MemorySegment segment) {
        return new Memory(segment);
    }

    /** Wraps the bytes from a buffer's position to its limit. Operations never move either. */
    public static Memory wrap(ByteBuffer buffer) {
        return wrap(MemorySegment.ofBuffer(buffer));
    }

    /** Wraps an array. */
    public static Memory wrap(byte[] array) {
        return wrap(MemorySegment.ofArray(array));
    }

    /** Wraps an array, in the machine's byte order. */
    public static Memory wrap(char[] array) {
        return wrap(MemorySegment.ofArray(array));
    }

    /** Wraps an array, in the machine's byte order. */
    public static Memory wrap(short[] array) {
        return wrap(MemorySegment.ofArray(array));
    }

    /** Wraps an array, in the machine's byte order. */
    public static Memory wrap(int[] array) {
        return wrap(MemorySegment.ofArray(array));
    }

    /** Wraps an array, in the machine's byte order. */
    public static Memory wrap(long[] array) {
        return wrap(MemorySegment.ofArray(array));
    }

    /** Wraps an array, in the machine's byte order. */
    public static Memory wrap(float[] array) {
        return wrap(MemorySegment.ofArray(array));
    }

    /** Wraps an array, in the machine's byte order. */
    public static Memory wrap(double[] array) {
        return wrap(MemorySegment.ofArray(array));
    }

    /** Returns the length in bytes. */
    public final long byteSize() {
        return byteSize;
    }

    /** Tells whether the memory can only be sent from. */
    public final boolean isReadOnly() {
        return readOnly;
    }

    /** Tells whether the memory can still be used: neither it, if it is a region, nor its arena has been closed. */
    public final boolean isAlive() {
        return !closed && segment.scope().isAlive();
    }

    /** Returns the bytes, for reading and writing them. */
    public final MemorySegment segment() {
        return segment;
    }

    @Override
    public String toString() {
        return "Memory[" + byteSize + " bytes, " + (segment.isNative() ? "native" : "heap") + "]";
    }
}
