package io.jfabric.streams;

/** The path that a stream's bytes take. */
public enum StreamPath {
    /** None yet, since the two sides have not finished their greeting. */
    UNDECIDED,
    /** Shared memory, between two processes of one host. */
    SHM,
    /** An EFA card. */
    CARD,
    /** The TCP connection itself. */
    SOCKET
}
