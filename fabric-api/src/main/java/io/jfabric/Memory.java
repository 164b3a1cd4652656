package io.jfabric;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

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

    private final @Nullable MemorySegment segment;
    private final MemorySegment.Scope scope;
    private final long byteSize;
    private final boolean readOnly;
    private final @Nullable DeviceId deviceId;
    private final long devicePointer;

    /** Set once a region has been closed. It stands here so that {@link #isAlive} need not be a virtual call. */
    volatile boolean closed;

    private Memory(MemorySegment segment) {
        this(segment, segment.scope(), segment.byteSize(), null, 0);
    }

    Memory(Memory same) {
        this(same.segment, same.scope, same.byteSize, same.deviceId, same.devicePointer);
    }

    private Memory(
            @Nullable MemorySegment segment,
            MemorySegment.Scope scope,
            long byteSize,
            @Nullable DeviceId deviceId,
            long devicePointer) {
        this.segment = segment;
        this.scope = scope;
        this.byteSize = byteSize;
        this.readOnly = segment != null && segment.isReadOnly();
        this.deviceId = deviceId;
        this.devicePointer = devicePointer;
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

    /**
     * Wraps device memory that the caller owns, which needs {@link Capability#HMEM}. The pointer is checked with the
     * driver on each use, but nothing keeps it allocated: free it only when its operations have ended.
     */
    public static Memory device(DeviceId device, long pointer, long byteSize) {
        return device(device, pointer, byteSize, Arena.global().scope());
    }

    /** Wraps device memory that counts as closed once a scope is. */
    public static Memory device(DeviceId device, long pointer, long byteSize, MemorySegment.Scope scope) {
        if (byteSize < 0) {
            throw new IllegalArgumentException("the size is negative: " + byteSize);
        }
        return new Memory(null, requireNonNull(scope), byteSize, requireNonNull(device), pointer);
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
        return !closed && scope.isAlive();
    }

    /** Tells whether the bytes are on a device, where the host cannot reach them. */
    public final boolean isDevice() {
        return segment == null;
    }

    /** Tells whether the bytes are in the host's memory and off the Java heap. */
    public final boolean isNative() {
        return segment != null && segment.isNative();
    }

    /** Returns the device that has the bytes, or {@code null} if the host has. */
    public final @Nullable DeviceId deviceId() {
        return deviceId;
    }

    /** Returns the device's pointer to the first byte, or 0 for host memory. */
    public final long devicePointer() {
        return devicePointer;
    }

    /**
     * Returns the bytes, for reading and writing them.
     *
     * @throws UnsupportedOperationException if they are on a device
     */
    public final MemorySegment segment() {
        if (segment == null) {
            throw new UnsupportedOperationException("device memory is not a segment; copy it with Hmem.copy");
        }
        return segment;
    }

    @Override
    public String toString() {
        return "Memory[" + byteSize + " bytes, " + (isDevice() ? deviceId : isNative() ? "native" : "heap") + "]";
    }
}
