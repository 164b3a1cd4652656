package io.jfabric;

/** The kinds of operation that a {@link Counter} can count (the flags of {@code fi_ep_bind}). */
public enum Counted {
    /** Sends, tagged or not. */
    SEND,
    /** Received messages. */
    RECEIVE,
    /** Reads, and fetching and comparing atomics. */
    READ,
    /** Writes, and atomics that fetch nothing. */
    WRITE,
    /**
     * Peers' reads, and fetching and comparing atomics, on this endpoint's regions. Needs {@link Capability#RMA_EVENT}.
     */
    REMOTE_READ,
    /**
     * Peers' writes, and atomics that fetch nothing, on this endpoint's regions. Needs {@link Capability#RMA_EVENT}.
     */
    REMOTE_WRITE
}
