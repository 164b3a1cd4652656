package io.jfabric;

/** What moves operations forward ({@code enum fi_progress}). */
public enum Progress {
    /** The application's own calls do: polling a queue, {@link Endpoint#progress()}, and a refused post. */
    MANUAL,
    /** The provider does, with a thread of its own. Buffers must not be confined to a thread. */
    AUTO
}
