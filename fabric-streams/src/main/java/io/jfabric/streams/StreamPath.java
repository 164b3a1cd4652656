package io.jfabric.streams;

/** The path that a stream's bytes take now. */
public enum StreamPath {
    /** None, since the stream is not connected. */
    UNDECIDED,
    /** Shared memory, between two processes of one host. */
    SHM,
    /** A network card, by RDMA. */
    CARD,
    /** The TCP connection itself. */
    SOCKET
}
