package io.jfabric;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The table of peers to which endpoints can send ({@code fid_av}). It grows as needed, and several endpoints may share
 * it.
 */
public interface AddressVector extends AutoCloseable {
    /**
     * Adds a peer at the lowest free index ({@code fi_av_insert}). The peer is not contacted, and need not exist yet.
     * Inserting the same address again returns the same peer. That peer then stays until it has been removed as many
     * times as it was inserted.
     *
     * @throws FabricException with {@link Errno#EINVAL} if the address is not one of this provider's
     */
    Peer insert(Address address);

    /**
     * Adds peers as {@link #insert} does, and returns them in the order of their addresses. If any address is refused,
     * no peer is added.
     *
     * @throws FabricException with {@link Errno#EINVAL} if an address is not one of this provider's. The message gives
     *     its position in the list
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
     * Removes a peer ({@code fi_av_remove}). No new operation can be posted to it. Operations that were already posted
     * continue, and the peer's index is not reused until they have ended.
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

    /**
     * Attaches an identifier of the application's choice to a peer. To read it back from a completion, call
     * {@link Peer#userId()} on {@link Completion#source()}.
     */
    void setUserId(Peer peer, long userId);

    /** Returns the peer that has an address, if it is in this vector. */
    Optional<Peer> find(Address address);

    /** Returns the number of peers. */
    int size();

    /** Closes any endpoints that are still bound to this address vector, and then the vector itself. */
    @Override
    void close();
}
