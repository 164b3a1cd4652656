package io.jfabric;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The peers to which endpoints can send ({@code fid_av}). It grows as needed, and several endpoints may share it. */
public interface AddressVector extends AutoCloseable {
    /**
     * Adds a peer at the lowest free index ({@code fi_av_insert}). The peer is not contacted, and need not exist yet.
     * Inserting an address again returns the same peer, which then stays until it has been removed as often.
     *
     * @throws FabricException with {@link Errno#EINVAL} if the address is not one of this provider's
     */
    Peer insert(Address address);

    /**
     * Adds peers as {@link #insert} does, and returns them in the order of their addresses. If one is refused, none is added.
     *
     * @throws FabricException with {@link Errno#EINVAL} and the position of an address that is not one of this provider's
     */
    default List<Peer> insertAll(List<Address> addresses) {
        List<Peer> peers = new ArrayList<>(addresses.size());
        try {
            for (Address address : List.copyOf(addresses)) {
                peers.add(insert(address));
            }
        } catch (FabricException e) {
            peers.forEach(this::remove);
            throw new FabricException(e.errno(), "address " + peers.size() + " of the list: " + e.getMessage(), e);
        }
        return List.copyOf(peers);
    }

    /**
     * Removes a peer ({@code fi_av_remove}). It can no longer be used in a post. Operations already posted run to
     * their end, and its index is not given out again before they have.
     *
     * @throws IllegalArgumentException if the peer is not in this vector
     */
    void remove(Peer peer);

    /**
     * Returns the peer at an index ({@code fi_av_lookup}).
     *
     * @throws java.util.NoSuchElementException if there is none
     */
    Peer get(int index);

    /** Gives a peer a value of the application's own, which completions then carry in their source. */
    void setUserId(Peer peer, long userId);

    /** Returns the peer that has an address, if it is in this vector. */
    Optional<Peer> find(Address address);

    /** Returns the number of peers. */
    int size();

    /** Closes this vector, after any endpoints that are still bound to it. */
    @Override
    void close();
}
