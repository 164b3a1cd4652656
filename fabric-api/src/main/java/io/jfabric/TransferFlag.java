package io.jfabric;

/**
 * A flag that modifies one operation, like the {@code flags} of {@code fi_sendmsg}. Set it with {@link Transfer#with}.
 */
public enum TransferFlag {
    /**
     * Makes a completion entry on success, even under
     * {@linkplain EndpointBuilder#selectiveTransmit() selective completion}.
     */
    COMPLETION,
    /**
     * Lets the caller reuse the buffers as soon as the post returns. Unlike an inject, the operation still makes a
     * completion entry.
     */
    INJECT,
    /**
     * Tells the provider that another post follows at once. It may delay this operation until that post, or until
     * progress is next driven.
     */
    MORE,
    /**
     * Delays this operation, and later ones to the same peer, until all earlier operations to that peer have completed.
     * When this operation completes, the earlier ones have also reached its {@link CompletionLevel}. Needs
     * {@link Capability#FENCE}.
     */
    FENCE,
    /**
     * Lets a receive take many messages, which are packed into its one buffer. Each message has its own entry, whose
     * {@link Completion#byteOffset()} says where it starts. Needs {@link Capability#MULTI_RECV}.
     *
     * <p>The endpoint owns the buffer until a final entry flagged {@link CompletionFlag#RELEASE}. That entry comes when
     * fewer than {@link EndpointOption#MIN_MULTI_RECEIVE} bytes are left, or when the next message does not fit in the
     * rest.
     */
    MULTI_RECEIVE;

    /** Returns this flag's bit in {@link Transfer#flags()}. */
    @SuppressWarnings("EnumOrdinal") // no bit is ever stored
    public long bit() {
        return 1L << ordinal();
    }
}
