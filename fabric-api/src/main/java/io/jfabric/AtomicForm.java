package io.jfabric;

/** The three kinds of atomic post. */
public enum AtomicForm {
    /** Changes the target ({@code fi_atomic}). */
    UPDATE,
    /** Also returns what it was ({@code fi_fetch_atomic}). */
    FETCH,
    /** Also takes values to compare it with ({@code fi_compare_atomic}). */
    COMPARE
}
