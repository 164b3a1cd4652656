package io.jfabric.runtime;

import io.jfabric.Datatype;
import io.jfabric.Memory;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Elements of one type, for a {@linkplain Collectives collective} to read or fill: an array, or any {@link Memory}. It
 * is a view and no copy, so make it once and use it again.
 */
public final class Values {
    /** No elements, for an argument that only the root uses. */
    public static final Values NONE = of(Memory.NONE, Datatype.INT8);

    private final Memory memory;
    private final Datatype type;
    private final long byteOffset;
    private final long count;

    /** The array or device in which {@link #address} counts, or {@code null} for native memory. */
    private final @Nullable Object space;

    private final long address;

    private Values(Memory memory, Datatype type, long byteOffset, long count) {
        this.memory = memory;
        this.type = type;
        this.byteOffset = byteOffset;
        this.count = count;
        space = memory.isDevice()
                ? memory.deviceId()
                : memory.segment().heapBase().orElse(null);
        address = byteOffset
                + (memory.isDevice() ? memory.devicePointer() : memory.segment().address());
    }

    /**
     * Views all of some memory, host or device.
     *
     * @throws IllegalArgumentException if that is not a whole number of elements
     */
    public static Values of(Memory memory, Datatype type) {
        if (memory.byteSize() % type.byteSize() != 0) {
            throw new IllegalArgumentException(
                    memory.byteSize() + " bytes are not a whole number of " + type + " values");
        }
        return new Values(memory, type, 0, memory.byteSize() / type.byteSize());
    }

    /** Views an array. */
    public static Values of(byte[] array) {
        return of(Memory.wrap(array), Datatype.INT8);
    }

    /** Views an array. */
    public static Values of(char[] array) {
        return of(Memory.wrap(array), Datatype.UINT16);
    }

    /** Views an array. */
    public static Values of(short[] array) {
        return of(Memory.wrap(array), Datatype.INT16);
    }

    /** Views an array. */
    public static Values of(int[] array) {
        return of(Memory.wrap(array), Datatype.INT32);
    }

    /** Views an array. */
    public static Values of(long[] array) {
        return of(Memory.wrap(array), Datatype.INT64);
    }

    /** Views an array. */
    public static Values of(float[] array) {
        return of(Memory.wrap(array), Datatype.FLOAT);
    }

    /** Views an array. */
    public static Values of(double[] array) {
        return of(Memory.wrap(array), Datatype.DOUBLE);
    }

    /** Views some of these elements. */
    public Values slice(long first, long length) {
        Objects.checkFromIndexSize(first, length, count);
        return new Values(memory, type, byteOffset + first * type.byteSize(), length);
    }

    /** Returns the memory in which the elements are. */
    public Memory memory() {
        return memory;
    }

    /** Returns where in that memory they start. */
    public long byteOffset() {
        return byteOffset;
    }

    /** Returns their length in bytes. */
    public long byteSize() {
        return count * type.byteSize();
    }

    /** Returns their number. */
    public long count() {
        return count;
    }

    /** Returns their type. */
    public Datatype type() {
        return type;
    }

    boolean overlaps(Values other) {
        return Objects.equals(space, other.space)
                && address < other.address + other.byteSize()
                && other.address < address + byteSize();
    }

    boolean startsWith(Values other) {
        return address == other.address;
    }

    @Override
    public String toString() {
        return count + " " + type + " values";
    }
}
