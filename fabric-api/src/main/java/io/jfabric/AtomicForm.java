package io.jfabric;

/** The three forms of atomic operation. Pass one to {@link Domain#maxAtomicCount} to ask what a provider supports. */
public enum AtomicForm {
    /** Changes the target ({@code fi_atomic}). */
    UPDATE,
    /** Changes the target, and returns its previous value ({@code fi_fetch_atomic}). */
    FETCH,
    /** Changes the target depending on a compare value, and returns its previous value ({@code fi_compare_atomic}). */
    COMPARE
}
