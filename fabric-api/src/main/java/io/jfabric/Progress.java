package io.jfabric;

/** The progress model, which says what moves pending operations forward ({@code enum fi_progress}). */
public enum Progress {
    /**
     * Operations advance only during the application's calls: when it polls a completion queue, calls
     * {@link Endpoint#progress()}, or makes a post that is refused.
     */
    MANUAL,
    /** The provider advances operations with a thread of its own. Buffers must not be confined to a thread. */
    AUTO
}
