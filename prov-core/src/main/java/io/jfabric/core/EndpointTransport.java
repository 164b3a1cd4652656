package io.jfabric.core;

import io.jfabric.Address;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Statistics;
import io.jfabric.os.Linux;
import io.jfabric.spi.Failure;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Moves the bytes of one endpoint. Every method is called under the endpoint's guard, and none may block. */
public interface EndpointTransport {
    /** Returns the endpoint's address. */
    Address address();

    /** Returns a way to a peer, without making contact yet. */
    Route routeTo(PeerState peer);

    /** Does a bounded amount of pending work, and returns a count of it. */
    int progress();

    /** Starts the short path of a poll: returns a sender that has sent something, each in its turn, or {@code null}. */
    default @Nullable MessageSource nextSource() {
        return null;
    }

    /** Tells whether {@link #progress} may have work that {@link #nextSource} would not lead to. */
    default boolean needsProgress() {
        return true;
    }

    /** Takes in all that a lost peer has sent, before the receives that are directed at it fail. */
    default void drain(PeerState peer) {}

    /** Ends every contact with a peer, and fails or withdraws all that needs it. */
    default void disconnect(PeerState peer, Failure failure) {}

    /**
     * Returns the file descriptors on which a waiter sleeps. They stay open until {@link #close}. Each new event on
     * one of them wakes the waiter, as with {@code EPOLLET}, and nobody but the transport reads them.
     */
    default List<Integer> wakeDescriptors() {
        return List.of();
    }

    /**
     * Sees to it that whatever would give {@link #progress} work after its next call is an event on one of the
     * {@link #wakeDescriptors}, or calls {@link TransportHost#wake}.
     *
     * @return the most nanoseconds for which that can be relied on
     */
    long prepareToSleep();

    /** Returns the terms on which peers can access a region, under a key that is new. */
    default RemoteRegion termsFor(Region region, Set<RemoteAccess> access, byte traits) {
        return RemoteRegion.of(
                address(), region.byteSize(), access, region.baseAddress(), 0, Linux.randomLong(), traits);
    }

    /** Adds the bytes that this transport has staged and registered to a snapshot. Unlike the other methods, this is also called without the guard, so it must write nothing. */
    default void report(Statistics.Builder statistics) {}

    /** Tells whether what has completed may need {@link #progress} to arrive, so that the JVM's exit must drive it. */
    default boolean needsExitDrain() {
        return false;
    }

    /** Returns the peers that such a transport has not yet delivered all completed operations to. */
    default List<Address> owedPeers() {
        return List.of();
    }

    /** Stops peers from using a region that is being closed, as a target or as a buffer that was shown to them. */
    default void withdraw(Region region) {}

    /** Lets go of every operation without ending it, and of every resource. No peer succeeds in reading afterwards. */
    void close();
}
