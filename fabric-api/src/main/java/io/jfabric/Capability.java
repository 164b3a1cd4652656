package io.jfabric;

/**
 * Something that an endpoint can do ({@code fi_info.caps}). Each constant has libfabric's name, without the {@code FI_}
 * prefix.
 *
 * <p>There are three groups:
 *
 * <ul>
 *   <li>A <em>primary</em> capability is enabled if the hints ask for it. If the hints need no primary capability, you
 *       get all that the provider has. If they name no kind of transfer ({@link #MSG}, {@link #TAGGED}, {@link #RMA},
 *       {@link #ATOMIC}), you get all four.
 *   <li>A <em>modifier</em> restricts messages, or RMA and atomics, to the directions that it names. If the hints need
 *       no modifier for one of these two families, that family has all of its directions.
 *   <li>A <em>secondary</em> capability is guaranteed if the hints need it. A provider may also enable it unasked.
 * </ul>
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
    /** Primary: receives that accept messages from one given peer only. */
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
    /** Secondary: one receive buffer can take many messages. See {@link TransferFlag#MULTI_RECEIVE}. */
    MULTI_RECV,
    /** Secondary: a receive's completion names the sender. */
    SOURCE,
    /**
     * Secondary: a message from a sender that is not in the address vector is received whole, but completes with
     * {@link Errno#EADDRNOTAVAIL} and the {@linkplain FailedCompletion#sourceAddress sender's address}. Ask for
     * {@link #SOURCE} as well.
     */
    SOURCE_ERR,
    /** Secondary: a {@link Counter} at the target can count the peers' reads, writes and atomics. */
    RMA_EVENT,
    /** Secondary: an operation can wait for all earlier ones to its peer. */
    FENCE,
    /** Secondary: reaches peers on this host. */
    LOCAL_COMM,
    /** Secondary: reaches peers on other hosts. */
    REMOTE_COMM
}
