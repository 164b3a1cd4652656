package io.jfabric.net.device;

import io.jfabric.Address;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.RemoteAccess;
import io.jfabric.spi.Failure;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One endpoint's queues and registrations on a {@link Card}.
 *
 * <p>The engine calls a device from one thread at a time, though not always from the same one, and no call may block.
 * A request that has been {@linkplain #flush flushed} must go on with no further call, and end although its target does not
 * poll, as on hardware. The device gives each request back exactly once, unless it is closed first.
 */
public interface Device extends AutoCloseable {
    /** What a device has to tell. It does so only within {@link #poll}, and any of these may call the device again, except to poll. */
    interface Listener {
        /** Tells whether a peer that has connected may be heard now. If not, the device lets it wait, and asks again later. Asking is optional. */
        boolean admits(Address caller);

        /**
         * Takes a packet, whose bytes need only be valid until this returns. If this throws an {@link OutOfMemoryError}, it has had no
         * effect, and the next poll must give it that packet again.
         *
         * @param sender the very object that {@link #pathTo} returns for the sender's address
         */
        void received(Path sender, MemorySegment bytes, long offset, int length);

        /** Takes word of a peer's write {@linkplain Request#hasData() with data}, whose bytes are in place. */
        void written(Path initiator, int length, long data);

        /**
         * Takes back a request, with no failure if it has succeeded. Such a packet has reached its receiver's device, and is ahead
         * of all later ones there. A read or a write that has succeeded has its bytes in place.
         */
        void finished(Request request, @Nullable Failure failure);

        /** Takes back a request that has had no effect, because its receiver was not ready. The engine posts it again after a pause. */
        void refused(Request request);

        /** Takes word that a peer has gone. This comes after its last packet, and before the requests that it has failed. */
        void lost(Path path, Failure failure);

        /** Takes word that the device would like to know whether a peer is still there, which any packet to it would show. */
        void doubted(Path path);

        /**
         * Takes word that a lost peer will never be heard again, and that all its requests have been given back. Unless the card is
         * {@linkplain Attributes.Trait#CONNECTED connected}, the engine remembers a lost peer until then.
         */
        void forgotten(Path path);
    }

    /** Returns the endpoint's address, whose format is the fabric's name. No later endpoint should have its identity. */
    Address address();

    /**
     * Returns the path to a peer, which may be this endpoint. It is the same object until it is lost.
     *
     * @throws FabricException if the peer cannot be reached; the operation then fails with that
     */
    Path pathTo(Address peer);

    /**
     * Takes word that the engine has given up on a path, whose requests must still be given back. A
     * {@linkplain Attributes.Trait#CONNECTED connected} device ends the path, so that the peer finds it lost.
     */
    default void drop(Path path) {}

    /**
     * Registers the whole of some memory, which is native or on a GPU. The engine registers its packet buffers, and if the card has
     * RDMA also the program's memory.
     *
     * @param access what peers may do with it, which the device must enforce
     * @return {@code null} if that cannot be done; the engine then copies the program's bytes through packets
     */
    @Nullable
    Registration register(Memory memory, Set<RemoteAccess> access);

    /** Starts a request, or returns {@code false} if the send queue is full. It may be held back until {@link #flush}. */
    boolean post(Request request);

    /** Starts the requests that have been held back. With {@code more}, another may follow soon. */
    default void flush(boolean more) {}

    /** Tells the listener what has happened, or the first part of it. It returns 0 only if there is nothing more to tell. */
    int poll(Listener listener);

    /** Does what can wait for a moment. While there are peers, it is called about twice a second, and before closing. */
    default void tick() {}

    /** Returns the file descriptors on which a waiter sleeps. Each new event on one wakes it, and only the device reads them. */
    default List<Integer> wakeDescriptors() {
        return List.of();
    }

    /**
     * Sees to it that whatever would give {@link #poll} work after its next call is an event on one of the {@link #wakeDescriptors}, or calls
     * {@link Card.Setup#wake}.
     *
     * @return the most nanoseconds for which that can be relied on, or {@link Long#MAX_VALUE}
     */
    long prepareToSleep();

    /** Tells whether closing now could lose a request that has been posted. The engine then polls on, for up to 2 s. */
    boolean isSending();

    /** Closes the device, after its registrations. It gives back no more requests, and peers' requests to it fail. */
    @Override
    void close();
}
