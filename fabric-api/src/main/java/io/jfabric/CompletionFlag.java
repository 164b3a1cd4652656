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
    INJECT(5);

    private final long bit;

    CompletionFlag(int position) {
        bit = 1L << position;
    }

    /** Returns this flag's bit in {@link Completion#flags()}. */
    public long bit() {
        return bit;
    }
}
