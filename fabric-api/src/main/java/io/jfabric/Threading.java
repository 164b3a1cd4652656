package io.jfabric;

/** Who keeps threads apart ({@code enum fi_threading}). */
public enum Threading {
    /** The provider does: any thread may call anything at any time. */
    SAFE,
    /** The application does: one thread at a time uses a domain and all that it made. The data path takes no lock. */
    DOMAIN
}
