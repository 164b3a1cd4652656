package io.jfabric;

/** A fact about a completed operation (the {@code flags} of a completion entry). */
public enum CompletionFlag {
    /** It was a send or an inject ({@code FI_SEND}). */
    SEND(0),
    /** It was a receive ({@code FI_RECV}). */
    RECEIVE(1),
    /** It was untagged ({@code FI_MSG}). */
    MESSAGE(2),
    /** It was tagged ({@code FI_TAGGED}). */
    TAGGED(3),
    /** The sender gave {@link Completion#data()} ({@code FI_REMOTE_CQ_DATA}). */
    REMOTE_DATA(4),
    /** It was an inject, so this is a failure, and its context is 0 unless a {@link Transfer} gave one. */
    INJECT(5),
    /** It was a read or a write ({@code FI_RMA}). */
    RMA(6),
    /** It was an atomic ({@code FI_ATOMIC}). */
    ATOMIC(7),
    /** It brought bytes from the peer's memory ({@code FI_READ}). */
    READ(8),
    /** It only changed the peer's memory ({@code FI_WRITE}). */
    WRITE(9),
    /** It was a peer's write with data, so its context is 0 ({@code FI_REMOTE_WRITE}). */
    REMOTE_WRITE(10),
    /** It is no message, but gives back a {@linkplain TransferFlag#MULTI_RECEIVE multi-receive} buffer. */
    RELEASE(11),
    /** It is no operation, but {@linkplain EndpointOption#REPORT_DEPARTURES says} that a peer has gone. */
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
