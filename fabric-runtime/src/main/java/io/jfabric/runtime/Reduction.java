package io.jfabric.runtime;

/** How the values of ranks are combined, element by element ({@code MPI_Op}). Integers wrap around. */
public enum Reduction implements Reducer {
    /** The sum. */
    SUM,
    /** The product. */
    PRODUCT,
    /** The least, as {@link Math#min} finds it. */
    MIN,
    /** The greatest, as {@link Math#max} finds it. */
    MAX,
    /** The bits that all have. Integers only. */
    BITWISE_AND,
    /** The bits that any has. Integers only. */
    BITWISE_OR,
    /** The bits that an odd number have. Integers only. */
    BITWISE_XOR
}
