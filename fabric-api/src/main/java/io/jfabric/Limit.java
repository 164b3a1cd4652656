package io.jfabric;

/** A number that a provider states in its {@link Info}, and of which {@link Hints} can ask for a minimum. */
public enum Limit {
    /** The bytes of one message ({@code max_msg_size}). */
    MESSAGE_SIZE,
    /** The bytes of one injected message ({@code inject_size}). */
    INJECT_SIZE,
    /** The buffers of one {@link Transfer} ({@code iov_limit}). */
    IOV_COUNT,
    /** The bytes of remote completion data ({@code cq_data_size}). */
    DATA_SIZE,
    /** The sends that may be pending to one peer before a post is refused ({@code tx_attr.size}). */
    PENDING_SENDS,
    /** The receives that may be pending on an endpoint before a post is refused ({@code rx_attr.size}). */
    PENDING_RECEIVES
}
