package io.jfabric;

/** The type of the elements of an atomic or a reduction ({@code enum fi_datatype}), in the machine's byte order. */
public enum Datatype {
    /** {@code byte}. */
    INT8(1),
    /** {@code byte}, unsigned. */
    UINT8(1),
    /** {@code short}. */
    INT16(2),
    /** {@code char}. */
    UINT16(2),
    /** {@code int}. */
    INT32(4),
    /** {@code int}, unsigned. */
    UINT32(4),
    /** {@code long}. */
    INT64(8),
    /** {@code long}, unsigned. */
    UINT64(8),
    /** {@code float}. */
    FLOAT(4),
    /** {@code double}. */
    DOUBLE(8),
    /** IEEE's half precision, as in {@link Float#floatToFloat16}. It has reductions, but no atomics. */
    FLOAT16(2),
    /** The upper half of a {@code float}. It has reductions, but no atomics. */
    BFLOAT16(2);

    private final int byteSize;

    Datatype(int byteSize) {
        this.byteSize = byteSize;
    }

    /** Returns the size of one element in bytes. The target of an atomic must be aligned to this size. */
    public int byteSize() {
        return byteSize;
    }

    /** Tells whether the elements are floating-point numbers, and not integers. */
    public boolean isFloatingPoint() {
        return compareTo(FLOAT) >= 0;
    }
}
