package io.jfabric;

import org.jspecify.annotations.Nullable;

/**
 * The entry of a completion queue that reports the end of an operation ({@code struct fi_cq_tagged_entry}). The queue
 * reuses this object, so it is valid only until the handler returns. Copy out any values that you need later.
 */
public interface Completion {
    /** Returns the context with which the operation was posted. */
    long context();

    /** Returns the {@linkplain CompletionFlag#bit() bits} of the flags. */
    long flags();

    /** Tells whether a flag is set. */
    default boolean is(CompletionFlag flag) {
        return (flags() & flag.bit()) != 0;
    }

    /** Returns the number of bytes that were sent or accessed, or placed in the receive buffer. */
    long byteCount();

    /**
     * Returns the offset in a multi-receive buffer's {@link Memory} at which the message starts ({@code buf}). It is 0
     * for any other operation.
     */
    long byteOffset();

    /** Returns the tag that the message was sent with, or 0 if it was untagged. */
    long tag();

    /**
     * Returns the remote completion data that the peer sent. It is 0 unless {@link CompletionFlag#REMOTE_DATA} is set.
     */
    long data();

    /**
     * Returns the sender of a received message ({@code fi_cq_readfrom}), or {@code null} if that sender is not in the
     * address vector or the operation was no receive. Ask for {@link Capability#SOURCE} if you rely on this.
     */
    @Nullable
    Peer source();
}
