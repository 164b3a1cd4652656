package io.jfabric;

/** What an atomic does to each element of its target ({@code enum fi_op}). Integers wrap around. */
public enum AtomicOperator {
    /** Stores the operand if it is less. */
    MIN,
    /** Stores the operand if it is greater. */
    MAX,
    /** Adds the operand. */
    SUM,
    /** Multiplies by the operand. */
    PRODUCT,
    /** Stores 1 if either is not 0, and otherwise 0. */
    LOGICAL_OR,
    /** Stores 1 if neither is 0, and otherwise 0. */
    LOGICAL_AND,
    /** Sets the operand's bits. Integers only. */
    BITWISE_OR,
    /** Keeps the operand's bits. Integers only. */
    BITWISE_AND,
    /** Stores 1 if exactly one of the two is 0, and otherwise 0. */
    LOGICAL_XOR,
    /** Flips the operand's bits. Integers only. */
    BITWISE_XOR,
    /** Changes nothing, and has no operand. For the fetching form only. */
    READ,
    /** Stores the operand. */
    WRITE,
    /** Stores the operand if {@code compare == target}. This and the next six are for the comparing form only. */
    SWAP_IF_EQUAL,
    /** Stores the operand if {@code compare != target}. */
    SWAP_IF_NOT_EQUAL,
    /** Stores the operand if {@code compare <= target}. */
    SWAP_IF_LESS_OR_EQUAL,
    /** Stores the operand if {@code compare < target}. */
    SWAP_IF_LESS,
    /** Stores the operand if {@code compare >= target}. */
    SWAP_IF_GREATER_OR_EQUAL,
    /** Stores the operand if {@code compare > target}. */
    SWAP_IF_GREATER,
    /** Stores those bits of the operand that are set in {@code compare}. Integers only. */
    SWAP_MASKED,
    /** Subtracts the operand. */
    DIFFERENCE
}
