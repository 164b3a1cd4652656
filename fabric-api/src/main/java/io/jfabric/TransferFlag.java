package io.jfabric;

/** A request that goes with one {@link Transfer} (the {@code flags} of {@code fi_sendmsg} and its kin). */
public enum TransferFlag {
    /** Make an entry on success, even under {@linkplain EndpointBuilder#selectiveTransmit() selective completion}. */
    COMPLETION,
    /** The buffers are free when the post returns, as an inject's are, but the operation still makes an entry. */
    INJECT,
    /** Another post follows at once, so the provider may hold this one back until that, or until progress. */
    MORE,
    /**
     * Hold this operation, and later ones to its peer, until all earlier ones to that peer have completed. Its
     * completion means that those have reached its own {@link CompletionLevel}. Needs {@link Capability#FENCE}.
     */
    FENCE,
    /**
     * Pack messages into this receive's one buffer, each with its own entry and {@link Completion#byteOffset()}. A last
     * entry, flagged {@link CompletionFlag#RELEASE}, gives the buffer back once less than
     * {@link EndpointOption#MIN_MULTI_RECEIVE} is left, or the next message does not fit what is. Needs
     * {@link Capability#MULTI_RECV}.
     */
    MULTI_RECEIVE;

    /** Returns this flag's bit in {@link Transfer#flags()}. */
    @SuppressWarnings("EnumOrdinal") // no bit is ever stored
    public long bit() {
        return 1L << ordinal();
    }
}
