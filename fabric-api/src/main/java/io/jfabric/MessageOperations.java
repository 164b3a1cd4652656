package io.jfabric;

/**
 * Untagged messages ({@code fi_msg}), which need {@link Capability#MSG}. A message matches the oldest posted receive
 * that accepts its sender. If there is none, the message waits for one as an <em>unexpected message</em>.
 *
 * <p>{@link Endpoint} says who owns the buffers, which threads may call, and what the {@code boolean} result means.
 */
public interface MessageOperations {
    /**
     * Sends a message ({@code fi_send}). By default, the send completes once its buffer may be reused. For a large
     * message, that is only after the peer has posted a matching receive.
     */
    boolean trySend(Peer peer, Memory memory, long byteOffset, long byteCount, long context);

    /** Sends a transfer's buffers as one message to its peer, with any remote completion data ({@code fi_sendmsg}). */
    boolean trySend(Transfer transfer);

    /**
     * Sends up to {@link Limit#INJECT_SIZE} bytes, which are copied before the call returns ({@code fi_inject}). An
     * inject produces a completion only if it fails.
     */
    boolean tryInject(Peer peer, Memory memory, long byteOffset, long byteCount);

    /**
     * Injects a transfer's buffers as one message to its peer, with any remote completion data ({@code fi_injectdata}).
     */
    boolean tryInject(Transfer transfer);

    /**
     * Posts a buffer for one message from any sender ({@code fi_recv}). A longer message fills the buffer, and ends
     * the receive with {@link Errno#ETRUNC}.
     */
    boolean tryReceive(Memory memory, long byteOffset, long byteCount, long context);

    /**
     * Posts a buffer for one message from one peer, which needs {@link Capability#DIRECTED_RECV}. The receive fails if
     * that peer has gone and no message from it is waiting.
     */
    boolean tryReceive(Peer peer, Memory memory, long byteOffset, long byteCount, long context);

    /**
     * Posts a transfer's buffers for one message ({@code fi_recvmsg}). If the transfer names a peer, only that peer's
     * messages match.
     */
    boolean tryReceive(Transfer transfer);
}
