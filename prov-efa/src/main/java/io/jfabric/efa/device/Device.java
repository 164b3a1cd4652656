package io.jfabric.efa.device;

import io.jfabric.Address;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.RemoteAccess;
import io.jfabric.core.EndpointTransport;
import io.jfabric.core.Failure;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One endpoint's queues and registrations. All methods are called under the endpoint's guard, and none may block. */
public interface Device extends AutoCloseable {
    /** What a device has to tell. It does so only within {@link #poll}. */
    interface Listener {
        /** Tells whether a peer that has called may be heard now. If not, it waits and is asked about again. */
        boolean admits(Address caller);

        /** Takes a packet, whose bytes are valid until this returns. If this runs out of memory, it has had no effect. */
        void received(Origin origin, MemorySegment bytes, long offset, int length);

        /** Takes word of a peer's write with data, whose bytes are in place. */
        void written(Path initiator, int length, int data);

        /** Takes back a request. A packet that has succeeded is ahead of all later ones at its receiver. */
        void finished(WorkRequest request, @Nullable Failure failure);

        /** Takes back a request that has had no effect, because its receiver was not ready. */
        void refused(WorkRequest request);

        /** Takes word that a peer has gone, after its last packet and before its requests are given back. */
        void lost(Path path, Failure failure);

        /** Takes word that {@linkplain WorkRequest#promised promised} packets may not have reached a peer that may be alive. */
        void undelivered(Address peer, Failure failure);

        /** Takes word that the device would like to know whether a peer is still there, which any packet to it would show. */
        default void doubted(Path path) {}

        /** Takes word that a lost peer will never be heard again, and that all its requests have been given back. */
        default void forgotten(Path path) {}
    }

    /** Returns the endpoint's address. */
    Address address();

    /** Returns the path to a peer, which is the same until it is lost; or throws a {@link FabricException}. */
    Path pathTo(Address peer);

    /** Gives up on a peer, and tells whether promised packets may be lost with it. Its requests are still given back. */
    default boolean drop(Path path) {
        return false;
    }

    /** Hangs up on the calls of a peer that have not been admitted. */
    default void dropCalls(Address peer) {}

    /** Tells whether a peer has hung up, so that the next {@link #poll} reports its loss. This is quick. */
    default boolean hasHungUp(Path path) {
        return false;
    }

    /** Tells whether a promised request that is posted now would leave the host with no further call. */
    default boolean keepsPromisesTo(Path path) {
        return true;
    }

    /**
     * Gives a read or a write that has been posted other local bytes, and tells whether it could. The device then never
     * touches the former ones again. If the registration is closed, the request fails.
     */
    default boolean tryRedirect(WorkRequest request, Registration local, long offset) {
        return false;
    }

    /** Tells whether peers' writes with data take no posted receive here. Both sides of such a write must agree on that. */
    default boolean takesUnsolicitedWrites() {
        return false;
    }

    /** Tells whether the data of a write would reach a peer. */
    default boolean writesDataTo(Path path) {
        return true;
    }

    /** Registers the whole of some memory, or returns {@code null} if that cannot be done. */
    @Nullable
    Registration register(Memory memory, Set<RemoteAccess> access);

    /** Starts a request, unless the send queue is full or memory is short. It may be held back until {@link #flush}. */
    boolean post(WorkRequest request);

    /** Starts the requests that have been held back. With {@code more}, another may follow soon. */
    void flush(boolean more);

    /** Tells the listener what has happened, and returns a count of it. */
    int poll(Listener listener);

    /** Does what can wait for a moment. It is called about twice a second, and before closing. */
    default void tick() {}

    /** See {@link EndpointTransport#wakeDescriptors()}. */
    default List<Integer> wakeDescriptors() {
        return List.of();
    }

    /** See {@link EndpointTransport#prepareToSleep()}. */
    long prepareToSleep();

    /** Tells whether closing now could lose a request that has been posted. */
    boolean isSending();

    /** Tells whether promised packets that are still on their way are worth more than a wait of so many nanoseconds. */
    default boolean owesDeliveryAfter(long nanos) {
        return false;
    }

    /** Reports the promised packets that are still on their way as {@linkplain Listener#undelivered undelivered}. */
    default void giveUp(Listener listener) {}

    /** Closes the device, after its registrations. It gives back no more requests. */
    @Override
    void close();
}
