package io.jfabric;

/** What a {@link Counter} can be bound to count (the flags of {@code fi_ep_bind}). */
public enum Counted {
    /** Sends, tagged or not. */
    SEND,
    /** Received messages. */
    RECEIVE,
    /** Reads, and fetching and comparing atomics. */
    READ,
    /** Writes, and the other atomics. */
    WRITE,
    /** The peers' {@link #READ}s of this endpoint's regions. Needs {@link Capability#RMA_EVENT}. */
    REMOTE_READ,
    /** The peers' {@link #WRITE}s to them. Needs {@link Capability#RMA_EVENT}. */
    REMOTE_WRITE
}
