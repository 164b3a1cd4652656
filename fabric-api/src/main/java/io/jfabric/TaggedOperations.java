package io.jfabric;

/**
 * Tagged messages ({@code fi_tagged}), which need {@link Capability#TAGGED}. They behave as their
 * {@linkplain MessageOperations untagged counterparts} do, except that a receive accepts only its own 64-bit tag.
 * Tagged and untagged operations never match each other.
 */
public interface TaggedOperations {
    /** Sends a message ({@code fi_tsend}). It completes once the buffer is free. */
    boolean trySendTagged(Peer peer, long tag, Memory memory, long byteOffset, long byteCount, long context);

    /** Sends a transfer's buffers as one message with its tag, and its data if it has any ({@code fi_tsendmsg}). */
    boolean trySendTagged(Transfer transfer);

    /**
     * Sends up to {@link Limit#TAGGED_INJECT_SIZE} bytes, which are copied before the call returns
     * ({@code fi_tinject}).
     */
    boolean tryInjectTagged(Peer peer, long tag, Memory memory, long byteOffset, long byteCount);

    /** Injects a transfer's buffers with its tag, and its data if it has any ({@code fi_tinjectdata}). */
    boolean tryInjectTagged(Transfer transfer);

    /** Posts a buffer for one message with exactly this tag, from any sender ({@code fi_trecv}). */
    boolean tryReceiveTagged(long tag, Memory memory, long byteOffset, long byteCount, long context);

    /** Posts a buffer for one message with exactly this tag, from one peer. Needs {@link Capability#DIRECTED_RECV}. */
    boolean tryReceiveTagged(Peer peer, long tag, Memory memory, long byteOffset, long byteCount, long context);

    /**
     * Posts a transfer's buffers for one message whose tag equals the transfer's in all bits that are not
     * {@linkplain Transfer#ignore(long) ignored} ({@code fi_trecvmsg}). With no ignored bits, matching takes constant
     * time; with some, it searches what is waiting.
     */
    boolean tryReceiveTagged(Transfer transfer);

    /**
     * Drives progress, and describes the message that a receive with the filter's peer, tag and ignore mask would get
     * now ({@code FI_PEEK}). The message goes on waiting. The answer is immediate, and makes no entry.
     *
     * @return whether there is such a message
     */
    boolean peek(Transfer filter, Envelope found);

    /**
     * Posts a wait for a message that {@link #peek} would find. It ends with a receive's entry, which has the filter's context
     * and the message's length, tag, data and source. The message goes on waiting. A probe is not counted, can be cancelled,
     * and fails if it is directed at a peer that has gone.
     *
     * @throws FabricException with {@link Errno#ENOSYS} if the provider has no probes
     */
    default boolean tryProbe(Transfer filter) {
        throw new FabricException(Errno.ENOSYS, "this provider has no probes");
    }

    /** Peeks, and sets the message aside, so that only {@link #tryReceiveClaimed} or {@link #discard} can have it. */
    boolean claim(Transfer filter, Envelope found);

    /**
     * Receives a claimed message into a transfer's buffers, with its context and flags ({@code FI_CLAIM}).
     *
     * @throws IllegalArgumentException if the envelope is no claim of this endpoint's, or the claim has been used
     */
    boolean tryReceiveClaimed(Envelope claim, Transfer transfer);

    /**
     * Drops a claimed message, without an entry ({@code FI_DISCARD}). Its send completes as if it had been received.
     */
    void discard(Envelope claim);
}
