package io.jfabric;

/**
 * The threading level, which says whether the provider or the application synchronizes threads
 * ({@code enum fi_threading}).
 */
public enum Threading {
    /** The provider is thread-safe: any thread may call anything at any time. */
    SAFE,
    /**
     * The application serializes its calls: only one thread at a time may use a domain and the objects that it made. In
     * return, the data path takes no lock.
     */
    DOMAIN
}
