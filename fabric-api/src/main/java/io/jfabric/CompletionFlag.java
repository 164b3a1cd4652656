package io.jfabric;

/** A fact about a completed operation (the {@code flags} of a completion entry). */
public enum CompletionFlag {
    /** The operation was a send or an inject ({@code FI_SEND}). */
    SEND(0),
    /** The operation was a receive ({@code FI_RECV}). */
    RECEIVE(1),
    /** The message was untagged ({@code FI_MSG}). */
    MESSAGE(2),
    /** The message was tagged ({@code FI_TAGGED}). */
    TAGGED(3),
    /** The peer sent remote completion data, which is in {@link Completion#data()} ({@code FI_REMOTE_CQ_DATA}). */
    REMOTE_DATA(4),
    /**
     * The operation was an inject. Only a failed inject has an entry. Its context is 0 unless a {@link Transfer} set
     * one.
     */
    INJECT(5),
    /** The operation was a read or a write ({@code FI_RMA}). */
    RMA(6),
    /** The operation was an atomic ({@code FI_ATOMIC}). */
    ATOMIC(7),
    /** The operation fetched bytes from the peer's memory ({@code FI_READ}). */
    READ(8),
    /** The operation changed the peer's memory and fetched nothing ({@code FI_WRITE}). */
    WRITE(9),
    /**
     * A peer wrote to this endpoint's memory with remote completion data ({@code FI_REMOTE_WRITE}). The context is 0.
     */
    REMOTE_WRITE(10),
    /**
     * The entry returns a {@linkplain TransferFlag#MULTI_RECEIVE multi-receive} buffer to the application. It carries
     * no message.
     */
    RELEASE(11),
    /**
     * The entry reports that a peer has gone, and belongs to no operation. See
     * {@link EndpointOption#REPORT_DEPARTURES}. With {@link Errno#ENOMEM}, it reports that the messages which such a
     * peer had left were dropped to make room for new senders.
     */
    DEPARTURE(12);

    private final long bit;

    CompletionFlag(int position) {
        bit = 1L << position;
    }

    /** Returns this flag's bit in {@link Completion#flags()}. */
    public long bit() {
        return bit;
    }
}
