package io.jfabric.core.operation;

import io.jfabric.Address;
import io.jfabric.Peer;
import io.jfabric.core.PeerState;
import io.jfabric.core.Route;
import io.jfabric.core.peer.AddressTable;
import io.jfabric.core.peer.TablePeer;
import io.jfabric.os.Heap;
import io.jfabric.os.monitor.Monitor;
import io.jfabric.os.monitor.Recorder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The peers that one endpoint has dealings with. A peer that it has never contacted costs it nothing. */
public final class PeerTable {
    private static final AtomicLong IDS = new AtomicLong();

    /** A number that no other endpoint's table has. */
    public final long id = IDS.incrementAndGet();

    final AddressTable vector;
    private final Function<PeerState, Route> router;
    private final Map<Address, DefaultPeerState> byAddress = new HashMap<>();
    private @Nullable DefaultPeerState[] byIndex = new DefaultPeerState[16];
    private long lastId = DefaultPeerState.ANY;

    /** Makes an empty table, which asks {@code router} for the way to a peer when it first needs one. */
    public PeerTable(AddressTable vector, Function<PeerState, Route> router) {
        this.vector = vector;
        this.router = router;
    }

    /** Returns the state of a caller's peer, or throws if the peer is not in the address vector. */
    public DefaultPeerState of(Peer peer) {
        TablePeer entry = vector.entryOf(peer);
        int index = entry.index();
        @Nullable DefaultPeerState[] known = byIndex;
        DefaultPeerState state = index >= 0 && index < known.length ? known[index] : null;
        return state != null && state.entry == entry ? state : introduce(entry);
    }

    private DefaultPeerState introduce(TablePeer entry) {
        DefaultPeerState state = of(entry.address());
        setEntry(state, entry);
        state.entryVersion = -1;
        return state;
    }

    /** Returns the peer with an address, which the caller must hold or forget. */
    public DefaultPeerState of(Address address) {
        DefaultPeerState state = byAddress.get(address);
        if (state == null) {
            Heap.checkRoom(); // a first contact runs much code for the first time
            state = new DefaultPeerState(this, ++lastId, address);
            byAddress.put(address, state);
        }
        return state;
    }

    /** Returns the peer with an address, if there are dealings with it. */
    public @Nullable DefaultPeerState find(Address address) {
        return byAddress.get(address);
    }

    /** Tells whether an operation with an address is pending. */
    public boolean isBusyWith(Address address) {
        DefaultPeerState state = byAddress.get(address);
        return state != null && state.hasOperations();
    }

    Route routeTo(PeerState peer) {
        return router.apply(peer);
    }

    void refreshEntry(DefaultPeerState state) {
        long version = vector.version(); // before the look-up, so that a change between the two is seen later
        setEntry(state, vector.lookUp(state.address()));
        state.entryVersion = version;
    }

    /** Returns the peers, for a {@linkplain Monitor#glance glance}. Unlike an iterator, the copy survives most changes. */
    public List<DefaultPeerState> all() {
        return Stream.of(byAddress.values().toArray(new DefaultPeerState[0]))
                .filter(Objects::nonNull)
                .toList();
    }

    /** Returns the number of peers. */
    public int size() {
        return byAddress.size();
    }

    void forget(DefaultPeerState state) {
        byAddress.remove(state.address(), state);
        unindex(state);
        try {
            if (Recorder.isOn()) {
                state.recordTraffic();
            }
        } catch (OutOfMemoryError | LinkageError _) {
            // the caller is in the middle of a change, which matters more
        }
    }

    private void setEntry(DefaultPeerState state, @Nullable TablePeer entry) {
        unindex(state);
        state.entry = entry;
        if (entry != null && byAddress.get(state.address()) == state) {
            if (entry.index() >= byIndex.length) {
                byIndex = Arrays.copyOf(byIndex, 2 * entry.index());
            }
            byIndex[entry.index()] = state;
        }
    }

    private void unindex(DefaultPeerState state) {
        int index = state.entry == null ? byIndex.length : state.entry.index();
        if (index < byIndex.length && byIndex[index] == state) {
            byIndex[index] = null;
        }
    }
}
