package io.jfabric.provider.operation;

import io.jfabric.Address;
import io.jfabric.Peer;
import io.jfabric.provider.Route;
import io.jfabric.provider.peer.AddressTable;
import io.jfabric.provider.peer.TablePeer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The peers that one endpoint has dealings with. A peer that it has never contacted costs it nothing. */
public final class PeerTable {
    final AddressTable table;

    private final Function<PeerState, Route> router;
    private final Map<Address, PeerState> byAddress = new HashMap<>();
    private @Nullable PeerState[] byPeerIndex = new PeerState[16];
    private long lastId = PeerState.ANY;

    /** Makes an empty directory, which asks {@code router} for the way to a peer when it first needs one. */
    public PeerTable(AddressTable table, Function<PeerState, Route> router) {
        this.table = table;
        this.router = router;
    }

    /** Returns the remote for a caller's peer, or throws if the peer is not in the address vector. */
    public PeerState of(Peer peer) {
        TablePeer entry = table.entryOf(peer);
        int index = entry.index();
        PeerState remote = index < byPeerIndex.length ? byPeerIndex[index] : null;
        return remote != null && remote.peer == entry ? remote : introduce(entry);
    }

    private PeerState introduce(TablePeer entry) {
        PeerState remote = of(entry.address());
        setPeer(remote, entry);
        remote.peerVersion = -1;
        return remote;
    }

    /** Returns the remote with an address, which the caller must hold or forget. */
    public PeerState of(Address address) {
        return byAddress.computeIfAbsent(address, _ -> new PeerState(this, ++lastId, address));
    }

    /** Tells whether an operation with an address is pending. */
    public boolean isBusyWith(Address address) {
        PeerState remote = byAddress.get(address);
        return remote != null && remote.hasOperations();
    }

    Route routeTo(PeerState remote) {
        return router.apply(remote);
    }

    void refreshPeer(PeerState remote) {
        remote.peerVersion = table.version(); // before the look-up, so that a change between the two is seen later
        setPeer(remote, table.lookUp(remote.address()));
    }

    void forget(PeerState remote) {
        byAddress.remove(remote.address(), remote);
        unindex(remote);
    }

    private void setPeer(PeerState remote, @Nullable TablePeer entry) {
        unindex(remote);
        remote.peer = entry;
        if (entry != null && byAddress.get(remote.address()) == remote) {
            if (entry.index() >= byPeerIndex.length) {
                byPeerIndex = Arrays.copyOf(byPeerIndex, 2 * entry.index());
            }
            byPeerIndex[entry.index()] = remote;
        }
    }

    private void unindex(PeerState remote) {
        int index = remote.peer == null ? byPeerIndex.length : remote.peer.index();
        if (index < byPeerIndex.length && byPeerIndex[index] == remote) {
            byPeerIndex[index] = null;
        }
    }
}
