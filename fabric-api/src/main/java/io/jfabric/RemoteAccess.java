package io.jfabric;

/** What peers may do to a {@linkplain RmaOperations#share shared} region. */
public enum RemoteAccess {
    /** Peers may read the region ({@code FI_REMOTE_READ}). A fetching atomic needs this. */
    READ,
    /**
     * Peers may write to the region ({@code FI_REMOTE_WRITE}). Every atomic but {@link AtomicOperator#READ} needs this.
     */
    WRITE
}
