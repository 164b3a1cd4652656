package io.jfabric;

/** The type of an atomic's elements ({@code enum fi_datatype}), in the machine's byte order. */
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
    DOUBLE(8);

    private final int byteSize;

    Datatype(int byteSize) {
        this.byteSize = byteSize;
    }

    /** Returns the size of one element in bytes. The target of an atomic must be aligned to this size. */
    public int byteSize() {
        return byteSize;
    }
}
