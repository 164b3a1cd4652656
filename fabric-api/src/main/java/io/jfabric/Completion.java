package io.jfabric;

import org.jspecify.annotations.Nullable;

/**
 * The end of an operation ({@code struct fi_cq_tagged_entry}). The queue reuses the object, so it is valid only until
 * the handler returns.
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

    /** Returns where in a multi-receive buffer's {@link Memory} the message starts, and otherwise 0 ({@code buf}). */
    long byteOffset();

    /** Returns the tag that the message was sent with, or 0 if it was untagged. */
    long tag();

    /** Returns the remote completion data that has come from a peer with {@link CompletionFlag#REMOTE_DATA}, or 0. */
    long data();

    /**
     * Returns the sender of a received message ({@code fi_cq_readfrom}), or {@code null} if that sender is not in the
     * address vector or the operation was no receive. It can be relied on with {@link Capability#SOURCE}.
     */
    @Nullable
    Peer source();
}
