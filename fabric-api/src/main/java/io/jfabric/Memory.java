package io.jfabric;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A buffer that operations can send from or receive into: an array, a {@code ByteBuffer}, a {@code MemorySegment} or
 * device memory. Wrap a buffer once and reuse the wrapper: operations take an offset and a count, both in bytes, so no
 * slice is needed.
 *
 * <p>No memory needs to be registered. Memory from {@link Domain#allocate} is the fastest, and for large messages
 * native memory is faster than an array.
 *
 * <p>A pending operation keeps its memory from being garbage-collected. If the memory's arena is closed while the
 * operation is pending, the operation fails.
 */
public sealed class Memory permits MemoryRegion {
    /** An empty buffer, for operations of length zero. */
    public static final Memory NONE = new Memory(MemorySegment.NULL);

    private final @Nullable MemorySegment segment;
    private final MemorySegment.Scope scope;
    private final long byteSize;
    private final boolean readOnly;
    private final boolean isNative;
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
        this.isNative = segment != null && segment.isNative();
        this.deviceId = deviceId;
        this.devicePointer = devicePointer;
    }

    /**
     * Wraps a segment of any kind. If the segment is confined to a thread, only that thread may post operations on it
     * and drive their progress.
     */
    public static Memory wrap(MemorySegment segment) {
        return new Memory(segment);
    }

    /** Wraps the bytes from a buffer's position to its limit. Operations never change the position or the limit. */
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
     * Wraps device memory that the caller owns, which needs {@link Capability#HMEM}. Each use checks the pointer with
     * the driver, but nothing keeps the memory allocated. Free it only after its operations have ended.
     */
    public static Memory device(DeviceId device, long pointer, long byteSize) {
        return device(device, pointer, byteSize, Arena.global().scope());
    }

    /**
     * Wraps device memory that the caller owns, and ties it to a scope. Once the scope is no longer alive, the memory
     * counts as closed.
     */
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

    /** Tells whether the memory is read-only, so that it cannot be the destination of an operation. */
    public final boolean isReadOnly() {
        return readOnly;
    }

    /**
     * Tells whether the memory can still be used. It cannot once its arena is closed or, for a {@link MemoryRegion},
     * once the region is closed.
     */
    public final boolean isAlive() {
        return !closed && scope.isAlive();
    }

    /** Tells whether the bytes are on a device, where the host cannot reach them. */
    public final boolean isDevice() {
        return segment == null;
    }

    /** Tells whether the bytes are in the host's memory and off the Java heap. */
    public final boolean isNative() {
        return isNative;
    }

    /** Returns the device that holds the memory, or {@code null} for host memory. */
    public final @Nullable DeviceId deviceId() {
        return deviceId;
    }

    /** Returns the device's pointer to the first byte, or 0 for host memory. */
    public final long devicePointer() {
        return devicePointer;
    }

    /**
     * Returns the memory as a segment, through which the application can read and write it.
     *
     * @throws UnsupportedOperationException if the memory is on a device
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
