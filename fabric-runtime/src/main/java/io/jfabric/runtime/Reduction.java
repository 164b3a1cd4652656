package io.jfabric.runtime;

/**
 * The built-in operators that combine the values of all ranks, element by element ({@code MPI_Op}). Integers wrap
 * around.
 */
public enum Reduction implements Reducer {
    /** The sum. */
    SUM,
    /** The product. */
    PRODUCT,
    /** The minimum, as {@link Math#min} finds it. */
    MIN,
    /** The maximum, as {@link Math#max} finds it. */
    MAX,
    /** The bitwise AND. Integers only. */
    BITWISE_AND,
    /** The bitwise OR. Integers only. */
    BITWISE_OR,
    /** The bitwise exclusive OR. Integers only. */
    BITWISE_XOR,
    /**
     * The sum divided by the number of ranks ({@code ncclAvg}). Floating-point values only, and not for scans. Values of
     * {@code FLOAT16} are divided first, so that their sum does not overflow.
     */
    AVERAGE
}
