package io.jfabric;

/**
 * Something that an endpoint can do ({@code fi_info.caps}). Each constant is libfabric's without the {@code FI_}.
 *
 * <p>A <em>primary</em> capability is enabled only when it is asked for, or when no primary one is. A
 * <em>modifier</em> narrows the primary ones to a direction; with none, all directions are enabled. A
 * <em>secondary</em> capability must be there when it is asked for, and may be there anyway.
 */
public enum Capability {
    /** Primary: untagged messages. */
    MSG,
    /** Primary: tagged messages. */
    TAGGED,
    /** Primary: reads and writes of a peer's memory. */
    RMA,
    /** Primary: atomic operations on a peer's memory. */
    ATOMIC,
    /** Primary: receives that accept one peer only. */
    DIRECTED_RECV,
    /** Primary: buffers in device memory. */
    HMEM,
    /** Primary: the application's own identifiers for peers. */
    AV_USER_ID,
    /** Modifier: sending messages. */
    SEND,
    /** Modifier: receiving messages. */
    RECV,
    /** Modifier: starting reads. */
    READ,
    /** Modifier: starting writes. */
    WRITE,
    /** Modifier: being the target of reads. */
    REMOTE_READ,
    /** Modifier: being the target of writes. */
    REMOTE_WRITE,
    /** Secondary: one buffer that takes many messages. */
    MULTI_RECV,
    /** Secondary: a receive's completion names the sender. */
    SOURCE,
    /** Secondary: a sender that is not in the address vector is reported with its address. */
    SOURCE_ERR,
    /** Secondary: the target counts remote accesses. */
    RMA_EVENT,
    /** Secondary: an operation can wait for all earlier ones to its peer. */
    FENCE,
    /** Secondary: reaches peers on this host. */
    LOCAL_COMM,
    /** Secondary: reaches peers on other hosts. */
    REMOTE_COMM
}
