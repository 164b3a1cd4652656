package io.jfabric.efa.card;

import static java.util.Objects.requireNonNull;

import io.jfabric.bufpool.index.KeyedQueues;
import io.jfabric.core.LinkedQueue;
import io.jfabric.net.builtin.Identity;
import io.jfabric.net.device.Device;
import io.jfabric.os.OsException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * The peers that one endpoint has dealt with. A card says nothing when a peer goes, so they are found out in three ways: a request
 * fails, the peer's queue pair is heard under a new owner, or address handles run short and the peers are probed in turn.
 */
final class Destinations {
    /** The peers that are probed for each new one while handles are short, and at each tick while there are none. */
    private static final int PROBES = 4;

    private static final int PROBES_WHEN_EXHAUSTED = 256;

    private final AddressHandles handles;
    private final List<@Nullable Destination> byIndex = new ArrayList<>();
    private final BitSet freeIndexes = new BitSet();
    private final Map<Identity, List<Destination>> byQueuePair = new HashMap<>();
    private final KeyedQueues byConnectionId = new KeyedQueues();
    private final KeyedQueues byHandleNumber = new KeyedQueues();
    private final Queue<Destination> leaving = new LinkedQueue<>();
    private long packets;
    private int probesDue;
    private int nextProbed;
    private boolean exhausted;

    Destinations(AddressHandles handles) {
        this.handles = handles;
    }

    /** Returns the destination of an identity, which may have no handle yet. */
    Destination at(Identity peer) {
        List<Destination> owners = byQueuePair.computeIfAbsent(peer.withConnectionId(0), _ -> new ArrayList<>(1));
        for (Destination owner : owners) {
            if (owner.identity.equals(peer)) {
                return owner;
            }
        }
        if (freeIndexes.isEmpty()) {
            freeIndexes.set(byIndex.size());
            byIndex.add(null);
        }
        Destination added = new Destination(peer, freeIndexes.nextSetBit(0));
        byConnectionId.add(peer.connectionId(), peer.queuePair(), added.index);
        owners.add(added);
        byIndex.set(added.index, added);
        freeIndexes.clear(added.index);
        probesDue += handles.isCrowded() ? PROBES : 0;
        return added;
    }

    /** Gives a destination its handle, or throws an {@link OsException}. */
    void connect(Destination peer) {
        if (peer.handle == null) {
            try {
                peer.handle = handles.acquire(peer.identity);
            } catch (OsException e) {
                exhausted |= e.errno() == OsException.ENOMEM;
                throw e;
            }
            byHandleNumber.add(peer.handle.number, peer.identity.queuePair(), peer.index);
        }
    }

    /** Tells whether a handle has been refused since the last tick or release. */
    boolean isExhausted() {
        return exhausted;
    }

    /** Returns the most cards that can be reached at once. */
    int handleLimit() {
        return handles.limit;
    }

    /** Returns the destination that a packet's completion and connection id name, or {@code null}. */
    @Nullable
    Destination find(int handleNumber, int queuePair, int connectionId) {
        int first = byConnectionId.first(connectionId, queuePair);
        for (int index = first; index != KeyedQueues.NONE; index = byConnectionId.after(index, first)) {
            AddressHandles.Handle handle = get(index).handle;
            if (handle != null && handle.number == handleNumber) {
                return get(index);
            }
        }
        return null;
    }

    /** Does the same for a packet that came while its sender had no handle here. */
    @Nullable
    Destination find(int queuePair, int connectionId) {
        int index = byConnectionId.first(connectionId, queuePair);
        return index == KeyedQueues.NONE ? null : get(index);
    }

    /** Returns the owner of a queue pair that was heard last, or {@code null}. */
    @Nullable
    Destination latest(int handleNumber, int queuePair) {
        Destination latest = null;
        int first = byHandleNumber.first(handleNumber, queuePair);
        for (int index = first; index != KeyedQueues.NONE; index = byHandleNumber.after(index, first)) {
            latest = latest == null || get(index).lastHeard > latest.lastHeard ? get(index) : latest;
        }
        return latest;
    }

    private Destination get(int index) {
        return requireNonNull(byIndex.get(index));
    }

    /** Takes note of a packet. The first of a queue pair's new owner shows that those which were heard before have gone. */
    void heard(Destination sender) {
        if (sender.lastHeard == 0) {
            int key = Seat.keyOf(sender.identity.connectionId());
            for (Destination other : requireNonNull(byQueuePair.get(sender.identity.withConnectionId(0)))) {
                if (other.lastHeard != 0 && Seat.keyOf(other.identity.connectionId()) != key) {
                    retire(other, Destination.State.GONE);
                }
            }
        }
        sender.lastHeard = ++packets;
    }

    /** Moves a destination on to a later state, or has its present one looked at again. */
    void retire(Destination peer, Destination.State state) {
        peer.state = state.compareTo(peer.state) > 0 ? state : peer.state;
        if (peer.state != Destination.State.LIVE && !peer.listed && peer.equals(byIndex.get(peer.index))) {
            peer.listed = leaving.add(peer);
        }
    }

    /** Acts on what has been learned, outside the handling of any packet. */
    void settle(Device.Listener listener) {
        for (Destination peer; (peer = leaving.poll()) != null; ) {
            if (peer.state == Destination.State.GONE) {
                listener.lost(peer, CardErrors.describe(CardErrors.BAD_QUEUE_PAIR, peer.address()));
            }
            peer.listed = false;
            if (peer.requests == 0) {
                disconnect(peer);
                if (peer.state == Destination.State.GONE) {
                    forget(peer);
                    listener.forgotten(peer);
                }
            }
        }
        for (; probesDue > 0; probesDue--) {
            nextProbed = (nextProbed + 1) % byIndex.size();
            Destination peer = byIndex.get(nextProbed);
            if (peer != null && peer.handle != null) {
                listener.doubted(peer);
            }
        }
    }

    void tick() {
        probesDue += exhausted ? PROBES_WHEN_EXHAUSTED : 0;
        exhausted = false;
    }

    private void disconnect(Destination peer) {
        if (peer.handle != null) {
            byHandleNumber.remove(peer.handle.number, peer.identity.queuePair(), peer.index);
            handles.release(peer.handle);
            exhausted = false;
            peer.handle = null;
        }
    }

    private void forget(Destination peer) {
        byConnectionId.remove(peer.identity.connectionId(), peer.identity.queuePair(), peer.index);
        byQueuePair.computeIfPresent(
                peer.identity.withConnectionId(0),
                (_, owners) -> owners.remove(peer) && owners.isEmpty() ? null : owners);
        byIndex.set(peer.index, null);
        freeIndexes.set(peer.index);
    }

    /** Gives up every handle. The card must have no more requests. */
    void releaseAll() {
        for (Destination peer : byIndex) {
            if (peer != null) {
                disconnect(peer);
            }
        }
    }
}
