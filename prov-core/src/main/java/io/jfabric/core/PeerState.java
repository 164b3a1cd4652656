package io.jfabric.core;

import io.jfabric.Address;
import org.jspecify.annotations.Nullable;

/**
 * Another endpoint, as one endpoint knows it: by its address, whether or not that is in the address vector. It stays
 * known for as long as an operation, an unexpected message or a transport holds it.
 */
public interface PeerState {
    /** Returns a number that no other peer of this endpoint has had. */
    long id();

    /** Returns the address. */
    Address address();

    /** Keeps this peer known. */
    void hold();

    /** Undoes one {@link #hold}. */
    void release();

    /** Tells whether an operation to this peer, or a receive directed at it, is pending. */
    boolean hasOperations();

    /** Offers a short path to this peer, or with {@code null} takes it back. */
    void setLane(@Nullable Lane lane);
}
