package io.jfabric;

/** What peers may do to a {@linkplain RmaOperations#share shared} region. */
public enum RemoteAccess {
    /** Read it ({@code FI_REMOTE_READ}). A fetching atomic needs this. */
    READ,
    /** Write it ({@code FI_REMOTE_WRITE}). Every atomic but {@link AtomicOperator#READ} needs this. */
    WRITE
}
