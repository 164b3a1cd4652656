package io.jfabric;

/** A number that a provider states in its {@link Info}, and of which {@link Hints} can ask for a minimum. */
public enum Limit {
    /** The bytes of one message, read or write ({@code max_msg_size}). */
    MESSAGE_SIZE,
    /** The bytes of one injected untagged message ({@code FI_OPT_INJECT_MSG_SIZE}). */
    INJECT_SIZE,
    /** The bytes of one injected tagged message. */
    TAGGED_INJECT_SIZE,
    /** The bytes of one injected write. */
    RMA_INJECT_SIZE,
    /** The bytes of the operands of one injected atomic. */
    ATOMIC_INJECT_SIZE,
    /** The bytes of the target of one atomic. */
    ATOMIC_SIZE,
    /** The remote ranges of one {@link Transfer} ({@code rma_iov_limit}). */
    REMOTE_IOV_COUNT,
    /** The buffers of one {@link Transfer} ({@code iov_limit}). */
    IOV_COUNT,
    /** The bytes of remote completion data ({@code cq_data_size}). */
    DATA_SIZE,
    /** The sends and accesses that may be pending to one peer before a post is refused ({@code tx_attr.size}). */
    PENDING_SENDS,
    /** The receives that may be pending on an endpoint before a post is refused ({@code rx_attr.size}). */
    PENDING_RECEIVES
}
