package io.jfabric.provider.operation;

import io.jfabric.Memory;
import io.jfabric.hmem.IoCursor;
import org.jspecify.annotations.Nullable;

/** A transport's way to one {@link Remote}. Messages reach the remote's matcher in the order of these calls. */
public interface Route {
    /**
     * Makes contact if there is none, without blocking. This comes before every send.
     *
     * @return why the remote cannot be reached, or {@code null} if it can be, now or later
     */
    @Nullable
    Failure open();

    /**
     * Sends a message at once, after which its buffer is free, or does nothing and returns {@code false}. If the
     * buffer throws, nothing has been sent.
     */
    boolean trySendNow(long flags, long tag, long data, Memory memory, long byteOffset, long byteCount);

    /** The same, for the whole of a list of buffers. */
    boolean trySendNow(long flags, long tag, long data, IoCursor buffers);

    /** Tells whether another send may be {@linkplain #queue queued}. */
    boolean hasRoom();

    /** Takes over a send, and ends it in the ledger, now or later. */
    void queue(Operation send);

    /** Sees to it that the receives directed at the remote fail if it is gone, or goes. */
    void watch();
}
