package io.jfabric.provider;

import io.jfabric.Memory;
import io.jfabric.RemoteRegion;
import io.jfabric.hmem.IoCursor;
import io.jfabric.provider.operation.PeerState;
import org.jspecify.annotations.Nullable;

/** A transport's way to one {@link PeerState}. Messages reach the peer's matcher in the order of these calls. */
public interface Route {
    /**
     * Makes contact if there is none, without blocking. This comes before every send.
     *
     * @return why the peer cannot be reached, or {@code null} if it can be, now or later
     */
    @Nullable
    Failure open();

    /**
     * Sends a message at once, so that it has reached its completion level, or does nothing and returns {@code false}.
     * If the buffer throws, nothing has been sent.
     */
    default boolean trySendNow(long flags, long tag, long data, Memory memory, long byteOffset, long byteCount) {
        return false;
    }

    /** The same, for the whole of a list of buffers. */
    default boolean trySendNow(long flags, long tag, long data, IoCursor buffers) {
        return false;
    }

    /**
     * Starts an injected write without an {@link Operation}, or does nothing and returns {@code false}. The route
     * reports it to the operation pool itself, now or later. If the buffer throws, nothing has been sent.
     */
    default boolean tryWriteNow(
            long flags, RemoteRegion region, long at, Memory memory, long byteOffset, long byteCount) {
        return false;
    }

    /**
     * Takes over a send, read, write or atomic, and ends it in the operation pool, now or later.
     *
     * @return {@code false}, with nothing done, if it has {@link Flags#COPY} and cannot be copied now
     */
    boolean tryQueue(Operation operation);

    /** Returns the mapping of the peer's region with a key, if there is one already. */
    default @Nullable MappedRegion findMapping(long key) {
        return null;
    }

    /** Sees to it that the receives directed at the peer fail if it is gone, or goes. */
    void watch();
}
