package io.jfabric;

/** What an atomic does to each element of its target ({@code enum fi_op}). Integers wrap around. */
public enum AtomicOperator {
    /** Stores the operand if it is less than the target. */
    MIN,
    /** Stores the operand if it is greater than the target. */
    MAX,
    /** Adds the operand. */
    SUM,
    /** Multiplies by the operand. */
    PRODUCT,
    /** Stores 1 if the target or the operand is not 0, and otherwise 0. */
    LOGICAL_OR,
    /** Stores 1 if neither the target nor the operand is 0, and otherwise 0. */
    LOGICAL_AND,
    /** Stores {@code target | operand}. Integers only. */
    BITWISE_OR,
    /** Stores {@code target & operand}. Integers only. */
    BITWISE_AND,
    /** Stores 1 if exactly one of the target and the operand is 0, and otherwise 0. */
    LOGICAL_XOR,
    /** Stores {@code target ^ operand}. Integers only. */
    BITWISE_XOR,
    /** Leaves the target unchanged, and takes no operand. Only a fetching atomic can use this. */
    READ,
    /** Stores the operand. */
    WRITE,
    /** Stores the operand if {@code compare == target}. Only a comparing atomic can use the {@code SWAP} operators. */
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
