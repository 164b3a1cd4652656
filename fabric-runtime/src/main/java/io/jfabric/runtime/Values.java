package io.jfabric.runtime;

import io.jfabric.Datatype;
import io.jfabric.Memory;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A typed buffer for a message or a collective. It stands for MPI's buffer, count and datatype together. It is a view
 * of an array or of any {@link Memory}, and copies nothing, so make it once and reuse it.
 */
public final class Values {
    private static final long[] NO_LEVELS = {};

    /** A placeholder that the other ranks pass for an argument that only the root uses. */
    public static final Values NONE = of(Memory.NONE, Datatype.INT8);

    private final Memory memory;
    private final Datatype type;
    private final long byteOffset;
    private final long count;

    /** The array or device in which {@link #address} counts, or {@code null} for native memory. */
    private final @Nullable Object space;

    private final long address;

    /**
     * For elements that have gaps: the counts and the strides in bytes of each level, outermost first. The last level
     * is contiguous.
     */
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
     * Views all of {@code memory}, on the host or on a device, as elements of one type.
     *
     * @throws IllegalArgumentException if the memory's size is not a whole number of elements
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

    /**
     * Views {@code length} elements, starting at index {@code first}. This view must be
     * {@linkplain #isContiguous() contiguous}.
     */
    public Values slice(long first, long length) {
        checkContiguous();
        Objects.checkFromIndexSize(first, length, count);
        return new Values(memory, type, byteOffset + first * type.byteSize(), length);
    }

    /**
     * Views blocks of elements at a regular distance, as {@code MPI_Type_vector} does. Column {@code j} of a matrix
     * that is stored row by row is {@code strided(j, rows, 1, columns)}.
     *
     * @param first the index of the first block's first element
     * @param stride the number of elements from the start of one block to the start of the next, at least
     *     {@code blockLength}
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
     * Views a subarray of a multidimensional array in row-major order, as {@code MPI_Type_create_subarray} does. One
     * use is the face of a block in a halo exchange.
     *
     * @param shape the whole array's length in each dimension
     * @param starts the index of the box's first element in each dimension
     * @param lengths the box's length in each dimension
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

    /** Copies the elements to {@code target}, leaving out any gaps between them ({@code MPI_Pack}). */
    public void pack(Memory target, long targetOffset) {
        var _ = copy(0, byteOffset, target, targetOffset, true);
    }

    /** Fills the elements from consecutive bytes of {@code source} ({@code MPI_Unpack}). */
    public void unpack(Memory source, long sourceOffset) {
        var _ = copy(0, byteOffset, source, sourceOffset, false);
    }

    /** Copies one block of a level, and returns the packed offset after it. */
    private long copy(int level, long offset, Memory packed, long at, boolean packs) {
        if (level < counts.length - 2) {
            for (long i = 0; i < counts[level]; i++) {
                at = copy(level + 1, offset + i * strides[level], packed, at, packs);
            }
            return at;
        }
        boolean isRun = counts.length < 2;
        long length = isRun ? byteSize() : counts[level + 1] * type.byteSize();
        long blocks = isRun ? 1 : counts[level];
        Strides.copy(memory, offset, isRun ? 0 : strides[level], packed, at, length, blocks, packs);
        return at + blocks * length;
    }

    /** Returns the memory that holds the elements. */
    public Memory memory() {
        return memory;
    }

    /** Returns the offset of the first element in {@link #memory()}. */
    public long byteOffset() {
        return byteOffset;
    }

    /** Returns the total size of the elements in bytes, not counting any gaps. */
    public long byteSize() {
        return count * type.byteSize();
    }

    /** Returns the number of elements. */
    public long count() {
        return count;
    }

    /** Returns the type of the elements. */
    public Datatype type() {
        return type;
    }

    /** Tells whether this view and another have a byte in common. The result is {@code false} if either has gaps. */
    public boolean overlaps(Values other) {
        return isContiguous()
                && other.isContiguous()
                && Objects.equals(space, other.space)
                && address < other.address + other.byteSize()
                && other.address < address + byteSize();
    }

    /** Tells whether this view and another start at the same address. */
    public boolean startsWith(Values other) {
        return Objects.equals(space, other.space) && address == other.address;
    }

    @Override
    public String toString() {
        return count + " " + type + " values";
    }
}
