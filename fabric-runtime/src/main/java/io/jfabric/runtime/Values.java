package io.jfabric.runtime;

import io.jfabric.Datatype;
import io.jfabric.Memory;
import io.jfabric.hmem.Hmem;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Elements of one type, for a message or a collective to read or fill: an array, or any {@link Memory}. It
 * is a view and no copy, so make it once and use it again.
 */
public final class Values {
    private static final long[] NO_LEVELS = {};

    /** No elements, for an argument that only the root uses. */
    public static final Values NONE = of(Memory.NONE, Datatype.INT8);

    private final Memory memory;
    private final Datatype type;
    private final long byteOffset;
    private final long count;

    /** The array or device in which {@link #address} counts, or {@code null} for native memory. */
    private final @Nullable Object space;

    private final long address;

    /** For elements that have gaps: the counts and the strides in bytes of each level, outermost first. The last level is contiguous. */
    private final long[] counts;

    private final long[] strides;

    private Values(Memory memory, Datatype type, long byteOffset, long count) {
        this(memory, type, byteOffset, count, NO_LEVELS, NO_LEVELS);
    }

    private Values(Memory memory, Datatype type, long byteOffset, long count, long[] counts, long[] strides) {
        this.counts = counts;
        this.strides = strides;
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

    /** Views some of these elements, which must be {@linkplain #isContiguous() contiguous}. */
    public Values slice(long first, long length) {
        checkContiguous();
        Objects.checkFromIndexSize(first, length, count);
        return new Values(memory, type, byteOffset + first * type.byteSize(), length);
    }

    /**
     * Views blocks of elements at a regular distance, as {@code MPI_Type_vector} does. Column {@code j} of a matrix that is stored row by
     * row is {@code strided(j, rows, 1, columns)}.
     *
     * @param first the index of the first block's first element
     * @param stride the elements from the start of one block to the start of the next, at least {@code blockLength}
     */
    public Values strided(long first, long blocks, long blockLength, long stride) {
        checkContiguous();
        if (blocks < 0 || blockLength < 0 || stride < blockLength) {
            throw new IllegalArgumentException(
                    "there cannot be " + blocks + " blocks of " + blockLength + " with a stride of " + stride);
        }
        Objects.checkFromIndexSize(
                first, blocks == 0 ? 0 : Math.addExact(Math.multiplyExact(blocks - 1, stride), blockLength), count);
        return withLevels(
                first, new long[] {blocks, blockLength}, new long[] {stride * type.byteSize(), type.byteSize()});
    }

    /**
     * Views a box within an array of several dimensions whose last index runs fastest, such as a halo's face, as {@code
     * MPI_Type_create_subarray} does.
     *
     * @param shape the whole array's length in each dimension
     * @param starts the index of the box's first element in each
     * @param lengths the box's length in each
     */
    public Values box(int[] shape, int[] starts, int[] lengths) {
        checkContiguous();
        if (shape.length == 0
                || starts.length != shape.length
                || lengths.length != shape.length
                || IntStream.of(shape).asLongStream().reduce(1, Math::multiplyExact) != count) {
            throw new IllegalArgumentException(
                    this + " cannot have the shape " + Arrays.toString(shape) + ", or the box has other dimensions");
        }
        long[] byteStrides = new long[shape.length];
        long first = 0;
        long stride = 1;
        for (int level = shape.length - 1; level >= 0; stride *= shape[level--]) {
            first += stride * Objects.checkFromIndexSize(starts[level], lengths[level], shape[level]);
            byteStrides[level] = stride * type.byteSize();
        }
        return withLevels(first, IntStream.of(lengths).asLongStream().toArray(), byteStrides);
    }

    private Values withLevels(long first, long[] levelCounts, long[] byteStrides) {
        long total = LongStream.of(levelCounts).reduce(1, (a, b) -> a * b);
        Values view = new Values(
                memory, type, byteOffset + (total == 0 ? 0 : first * type.byteSize()), total, levelCounts, byteStrides);
        return total == 0 || view.extent() == view.byteSize() ? new Values(memory, type, view.byteOffset, total) : view;
    }

    /** Returns the bytes from the start of the first element to the end of the last. */
    private long extent() {
        long extent = isContiguous() ? byteSize() : type.byteSize();
        for (int level = 0; level < counts.length; level++) {
            extent += (counts[level] - 1) * strides[level];
        }
        return extent;
    }

    /** Tells whether the elements have no gaps between them. */
    public boolean isContiguous() {
        return counts.length == 0;
    }

    private void checkContiguous() {
        if (!isContiguous()) {
            throw new IllegalStateException("a view with gaps cannot be cut further; start from the whole");
        }
    }

    /** Copies the elements to some memory, where they have no gaps ({@code MPI_Pack}). */
    public void pack(Memory target, long targetOffset) {
        var _ = copy(0, byteOffset, target, targetOffset, true);
    }

    /** Fills the elements from some memory, where they have no gaps ({@code MPI_Unpack}). */
    public void unpack(Memory source, long sourceOffset) {
        var _ = copy(0, byteOffset, source, sourceOffset, false);
    }

    /** Copies one block of a level, and returns the packed offset after it. */
    private long copy(int level, long offset, Memory packed, long at, boolean packs) {
        if (level < counts.length - 1) {
            for (long i = 0; i < counts[level]; i++) {
                at = copy(level + 1, offset + i * strides[level], packed, at, packs);
            }
            return at;
        }
        long length = isContiguous() ? byteSize() : counts[level] * type.byteSize();
        if (packs) {
            Hmem.copy(memory, offset, packed, at, length);
        } else {
            Hmem.copy(packed, at, memory, offset, length);
        }
        return at + length;
    }

    /** Returns the memory in which the elements are. */
    public Memory memory() {
        return memory;
    }

    /** Returns where in that memory they start. */
    public long byteOffset() {
        return byteOffset;
    }

    /** Returns their length in bytes, without any gaps. */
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

    /** Tells whether these elements and others, both contiguous, have a byte in common. */
    public boolean overlaps(Values other) {
        return isContiguous()
                && other.isContiguous()
                && Objects.equals(space, other.space)
                && address < other.address + other.byteSize()
                && other.address < address + byteSize();
    }

    /** Tells whether these elements start where others do. */
    public boolean startsWith(Values other) {
        return Objects.equals(space, other.space) && address == other.address;
    }

    @Override
    public String toString() {
        return count + " " + type + " values";
    }
}
