package io.jfabric.provider;

import io.jfabric.Address;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Statistics;
import io.jfabric.os.Linux;
import io.jfabric.provider.operation.PeerState;
import java.util.Set;

/** Moves the bytes of one endpoint. Every method is called under the endpoint's guard, and none may block. */
public interface Transport {
    /** Returns the endpoint's address. */
    Address address();

    /** Returns a way to a peer, without making contact yet. */
    Route routeTo(PeerState remote);

    /** Does a bounded amount of pending work, and returns a count of it. */
    int progress();

    /**
     * Sees to it that the host is woken by whatever would give {@link #progress} work after its next call.
     *
     * @return the most nanoseconds for which that can be relied on
     */
    long prepareToSleep();

    /** Returns the terms on which peers can access a region, under a key that is new. */
    default RemoteRegion termsFor(Region region, Set<RemoteAccess> access, byte traits) {
        return RemoteRegion.of(
                address(), region.byteSize(), access, region.baseAddress(), 0, Linux.randomLong(), traits);
    }

    /** Adds the bytes that this transport has staged and registered to a snapshot. */
    default void report(Statistics.Builder statistics) {}

    /** Stops peers from using a region that is being closed, as a target or as a buffer that was shown to them. */
    void withdraw(Region region);

    /** Lets go of every operation without ending it, and of every resource. No peer succeeds in reading afterwards. */
    void close();
}
