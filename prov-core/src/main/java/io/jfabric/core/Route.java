package io.jfabric.core;

import io.jfabric.Endpoint;
import io.jfabric.spi.Failure;
import org.jspecify.annotations.Nullable;

/** A transport's way to one peer. Messages reach the peer's matcher in the order in which they are given to it. */
public interface Route {
    /**
     * Makes contact if there is none, without blocking. This comes before every operation, and after every receive
     * that is directed at the peer. From then on, the transport reports the peer's end with
     * {@link TransportHost#peerLost}. If an earlier contact has ended, this may first deliver its last messages.
     *
     * @return why the peer cannot be reached, or {@code null} if it can be, now or later
     */
    @Nullable
    Failure open();

    /**
     * Takes over a send, read, write or atomic, and ends it with {@link TransportHost#endSend}, now or later. If this
     * throws, it has taken nothing over.
     *
     * @return {@code false}, with nothing done, if the operation has {@link Flags#COPY} and cannot be copied now
     */
    boolean tryQueue(Operation operation);

    /** Ends an operation that has not begun, or a send that needs nothing of the peer to be cancelled; see {@link Endpoint#cancelSend}. */
    default boolean tryCancel(Operation send, Failure failure) {
        return false;
    }

    /**
     * Sees to it that the buffers of an operation are from now on reached only through its cursors, and tells whether
     * that could be done. The operation goes on, and fails if it still needs them.
     */
    default boolean tryRelease(Operation operation) {
        return true;
    }

    /** Fails all that this route has, and ends its contact. It comes before {@link EndpointTransport#disconnect}. */
    default void disconnect(Failure failure) {}

    /** Returns the mapping of the peer's region with a key, if there is one already. */
    default @Nullable MappedRegion findMapping(long key) {
        return null;
    }
}
