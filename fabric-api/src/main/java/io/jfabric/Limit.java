package io.jfabric;

/**
 * A maximum size or count that a provider supports. Read it with {@link Info#limit}. {@link Hints} can require a
 * minimum value for it.
 */
public enum Limit {
    /** The largest size in bytes of one message, read or write ({@code max_msg_size}). */
    MESSAGE_SIZE,
    /** The largest size in bytes of one injected untagged message ({@code FI_OPT_INJECT_MSG_SIZE}). */
    INJECT_SIZE,
    /** The largest size in bytes of one injected tagged message. */
    TAGGED_INJECT_SIZE,
    /** The largest size in bytes of one injected write. */
    RMA_INJECT_SIZE,
    /** The largest size in bytes of the operands of one injected atomic. */
    ATOMIC_INJECT_SIZE,
    /** The largest size in bytes of the target of one atomic. */
    ATOMIC_SIZE,
    /** The most remote ranges in one {@link Transfer} ({@code rma_iov_limit}). */
    REMOTE_IOV_COUNT,
    /** The most local buffers in one {@link Transfer} ({@code iov_limit}). */
    IOV_COUNT,
    /** The largest size in bytes of remote completion data ({@code cq_data_size}). */
    DATA_SIZE,
    /**
     * The most sends, RMA operations and atomics that may be pending to one peer before a post is refused
     * ({@code tx_attr.size}). jfabric's providers raise it to as much as 262,144 if the hints ask for that.
     */
    PENDING_SENDS,
    /** The most receives that may be pending on an endpoint before a post is refused ({@code rx_attr.size}). */
    PENDING_RECEIVES
}
