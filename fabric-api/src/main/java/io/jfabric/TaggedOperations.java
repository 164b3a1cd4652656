package io.jfabric;

/**
 * Tagged messages ({@code fi_tagged}), which need {@link Capability#TAGGED}. They behave as their
 * {@linkplain MessageOperations untagged counterparts} do, except that a receive accepts only messages with a matching
 * 64-bit tag. Tagged and untagged operations never match each other.
 *
 * <p>{@link Endpoint} says who owns the buffers, which threads may call, and what the {@code boolean} result of a
 * {@code try} method means.
 */
public interface TaggedOperations {
    /** Sends a message ({@code fi_tsend}). By default, the send completes once its buffer may be reused. */
    boolean trySendTagged(Peer peer, long tag, Memory memory, long byteOffset, long byteCount, long context);

    /** Sends a transfer's buffers as one message with its tag, and any remote completion data ({@code fi_tsendmsg}). */
    boolean trySendTagged(Transfer transfer);

    /**
     * Sends up to {@link Limit#TAGGED_INJECT_SIZE} bytes, which are copied before the call returns
     * ({@code fi_tinject}).
     */
    boolean tryInjectTagged(Peer peer, long tag, Memory memory, long byteOffset, long byteCount);

    /** Injects a transfer's buffers with its tag, and any remote completion data ({@code fi_tinjectdata}). */
    boolean tryInjectTagged(Transfer transfer);

    /** Posts a buffer for one message with exactly this tag, from any sender ({@code fi_trecv}). */
    boolean tryReceiveTagged(long tag, Memory memory, long byteOffset, long byteCount, long context);

    /** Posts a buffer for one message with exactly this tag, from one peer. Needs {@link Capability#DIRECTED_RECV}. */
    boolean tryReceiveTagged(Peer peer, long tag, Memory memory, long byteOffset, long byteCount, long context);

    /**
     * Posts a transfer's buffers for one message whose tag equals the transfer's in all bits that are not
     * {@linkplain Transfer#ignore(long) ignored} ({@code fi_trecvmsg}). If no bits are ignored, matching takes constant
     * time. Otherwise it has to search the waiting messages.
     */
    boolean tryReceiveTagged(Transfer transfer);

    /**
     * Looks for a waiting message without receiving it ({@code FI_PEEK}). The call drives progress, and then finds the
     * message that a receive with the filter's peer, tag and ignore mask would get. It describes that message in
     * {@code found}, and leaves it waiting. Unlike in libfabric, the answer is immediate and there is no completion.
     *
     * @return whether there is such a message
     */
    boolean peek(Transfer filter, Envelope found);

    /**
     * Posts a probe, which completes once there is a message that {@link #peek} would find. The entry looks like that
     * of a receive: it has the filter's context, and the message's length, tag, data and source. The message itself
     * stays waiting.
     *
     * <p>A probe can be {@linkplain Endpoint#cancel cancelled}, and no {@link Counter} counts it. It fails if the
     * filter names a peer that has gone.
     */
    boolean tryProbe(Transfer filter);

    /**
     * Finds a message as {@link #peek} does, and reserves it so that no ordinary receive can match it. Then pass the
     * envelope to {@link #tryReceiveClaimed} or {@link #discard}.
     *
     * @return whether there was such a message
     */
    boolean claim(Transfer filter, Envelope found);

    /**
     * Receives a claimed message into a transfer's buffers, with the transfer's context and flags ({@code FI_CLAIM}).
     *
     * @throws IllegalArgumentException if the envelope holds no claim from this endpoint, or the claim has already been
     *     used
     */
    boolean tryReceiveClaimed(Envelope claim, Transfer transfer);

    /**
     * Drops a claimed message, without an entry ({@code FI_DISCARD}). The sender's operation completes as if the
     * message had been received.
     */
    void discard(Envelope claim);
}
