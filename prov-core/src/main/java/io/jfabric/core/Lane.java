package io.jfabric.core;

import io.jfabric.Memory;
import io.jfabric.RemoteRegion;

/**
 * The short path to one peer: an object that holds all that a small send changes. A transport
 * {@linkplain PeerState#setLane offers} it for as long as nothing waits in its {@link Route}.
 *
 * <p>A method either succeeds, or declines and leaves no trace; the route then gets the operation, and deals with
 * whatever is in the way. The arguments have been checked, except for what copying a buffer checks anyway: its range,
 * and whether its arena is open. If that copy throws, the method must leave no trace either.
 */
public interface Lane {
    /** Nothing has been done. */
    int DECLINED = 0;

    /** The operation has reached its completion level, and the endpoint reports it. */
    int COMPLETE = 1;

    /**
     * The operation is under way. The transport will end an inject with {@link TransportHost#endInject}; for any other
     * send, it has called {@link TransportHost#openSend}.
     */
    int PENDING = 2;

    /** Tells whether the contact stands, so that {@link Route#open} would do nothing. */
    boolean isOpen();

    /** Sends a message from one buffer, and returns one of the three outcomes. */
    int trySend(long flags, long tag, long data, Memory memory, long byteOffset, long byteCount, long context);

    /** Starts an injected write without data, and tells whether it is {@link #PENDING}. */
    default boolean tryInjectWrite(RemoteRegion region, long at, Memory memory, long byteOffset, long byteCount) {
        return false;
    }

    /**
     * Takes over a read or a write without data, as {@link Route#tryQueue} would. Its one range is in the arguments,
     * and not in the operation.
     */
    default boolean tryAccess(Operation access, RemoteRegion region, long at) {
        return false;
    }
}
