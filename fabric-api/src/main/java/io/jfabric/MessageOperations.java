package io.jfabric;

/**
 * Untagged messages ({@code fi_msg}), which need {@link Capability#MSG}. A message goes to the oldest receive that
 * accepts its sender, or waits for one. {@link Endpoint} states the rules that all posts share.
 */
public interface MessageOperations {
    /**
     * Sends a message ({@code fi_send}). It completes once the buffer is free, which for a large message is after the
     * peer has posted a receive for it.
     */
    boolean trySend(Peer peer, Memory memory, long byteOffset, long byteCount, long context);

    /** Sends a transfer's buffers as one message to its peer, with its data if it has any ({@code fi_sendmsg}). */
    boolean trySend(Transfer transfer);

    /** Sends up to {@link Limit#INJECT_SIZE} bytes, which are copied before the call returns ({@code fi_inject}). */
    boolean tryInject(Peer peer, Memory memory, long byteOffset, long byteCount);

    /** Injects a transfer's buffers as one message to its peer, with its data if it has any ({@code fi_injectdata}). */
    boolean tryInject(Transfer transfer);

    /**
     * Posts a buffer for one message from any sender ({@code fi_recv}). A longer message fills the buffer, and ends
     * the receive with {@link Errno#ETRUNC}.
     */
    boolean tryReceive(Memory memory, long byteOffset, long byteCount, long context);

    /**
     * Posts a buffer for one message from one peer, which needs {@link Capability#DIRECTED_RECV}. The receive fails
     * if that peer is gone and has left no such message.
     */
    boolean tryReceive(Peer peer, Memory memory, long byteOffset, long byteCount, long context);

    /** Posts a transfer's buffers for one message from its peer, or from anyone if it has none ({@code fi_recvmsg}). */
    boolean tryReceive(Transfer transfer);
}
