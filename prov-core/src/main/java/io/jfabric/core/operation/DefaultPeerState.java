package io.jfabric.core.operation;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.RemoteRegion;
import io.jfabric.core.Flags;
import io.jfabric.core.Lane;
import io.jfabric.core.LinkedQueue;
import io.jfabric.core.MappedRegion;
import io.jfabric.core.Meter;
import io.jfabric.core.Operation;
import io.jfabric.core.PathChoice;
import io.jfabric.core.PeerState;
import io.jfabric.core.Route;
import io.jfabric.core.peer.TablePeer;
import io.jfabric.management.PeerStatus;
import io.jfabric.spi.Failure;
import org.jspecify.annotations.Nullable;

/** All that an endpoint knows of one peer. It stays in its {@link PeerTable} for as long as something holds it. */
public final class DefaultPeerState implements PeerState {
    /** Where the short path counts its accesses to this peer's mapped regions. */
    private record MappedMeters(Meter whole, Meter writes, Meter reads) {}

    /** The id that no peer has, which a receive uses to accept any. */
    public static final long ANY = 0;

    /** The contacts that transports have with it. */
    public int contacts;

    /** Why the last of them has ended, while that waits to be reported. */
    public @Nullable Failure departure;

    /** What carries those contacts. */
    public PathChoice path = PathChoice.NONE;

    private final PeerTable table;
    private final long id;
    private final Address address;
    private @Nullable Route route;
    private @Nullable Lane lane;

    /** The same, unless operations wait behind a fence. */
    private @Nullable Lane openLane;

    private int holds;
    private long bytesSent;
    private long bytesRead;
    private @Nullable MappedMeters mapped;

    // The pending operations, by kind.
    private int receives;
    private int sends;
    private int accesses;

    /** The operations behind a fence, the first of which has one. */
    private @Nullable LinkedQueue<Operation> held;

    private int heldCount;
    private @Nullable MappedRegion recentMapping;
    private @Nullable RemoteRegion recentRegion;

    // The ends of the list of its operations, so that its loss need not search those of other peers.
    int oldestOperation = PooledOperation.NONE;
    int youngestOperation = PooledOperation.NONE;

    @Nullable
    TablePeer entry;

    /** The version of the address vector in which {@link #entry} was looked up. */
    long entryVersion = -1;

    DefaultPeerState(PeerTable table, long id, Address address) {
        this.table = table;
        this.id = id;
        this.address = address;
    }

    @Override
    public long id() {
        return id;
    }

    @Override
    public Address address() {
        return address;
    }

    /** Returns the way to this peer, which is chosen once. */
    public Route route() {
        if (route == null) {
            route = table.routeTo(this);
        }
        return route;
    }

    /** Returns that way, if it has been chosen. */
    public @Nullable Route routeIfChosen() {
        return route;
    }

    /** Returns the short path to this peer, unless there is none or operations wait behind a fence. */
    public @Nullable Lane lane() {
        return openLane;
    }

    /** Tells whether the transport is known to be watching this peer, and will report its end. */
    public boolean isInContact() {
        return lane != null && lane.isOpen();
    }

    @Override
    public void setLane(@Nullable Lane offered) {
        lane = offered;
        openLane = heldCount == 0 ? lane : null;
    }

    /** Returns this peer's entry in the address vector, or {@code null}. */
    public @Nullable TablePeer entry() {
        if (entryVersion != table.vector.version()) {
            table.refreshEntry(this);
        }
        return entry;
    }

    /** Returns this peer's index in the address vector, or -1. Any thread may call this. */
    public int index() {
        TablePeer found = table.vector.lookUp(address);
        return found == null ? -1 : found.index();
    }

    /** Counts the bytes of an outgoing operation that has been accepted. */
    public void countBytes(long flags, long byteCount) {
        if ((flags & Flags.READ) == 0) {
            bytesSent += byteCount;
        } else {
            bytesRead += byteCount;
        }
    }

    /** Returns a snapshot. Any thread may call this. */
    public PeerStatus status() {
        return new PeerStatus(
                address.toString(),
                index(),
                path.name(),
                path.reason(),
                receives + sends + accesses,
                bytesSent(),
                bytesRead());
    }

    private long bytesSent() {
        MappedMeters meters = mapped;
        return bytesSent + (meters == null ? 0 : meters.writes.bytes());
    }

    private long bytesRead() {
        MappedMeters meters = mapped;
        return bytesRead + (meters == null ? 0 : meters.reads.bytes());
    }

    /** Tells the flight recorder, which must be on, of this peer's bytes so far. Any thread may call this. */
    public void recordTraffic() {
        if ((bytesSent() | bytesRead()) != 0) {
            PeerTrafficEvent event = new PeerTrafficEvent();
            event.peerId = id;
            event.endpointId = table.id;
            event.peer = address.toString();
            event.bytesSent = bytesSent();
            event.bytesRead = bytesRead();
            event.commit();
        }
    }

    @Override
    public void hold() {
        holds++;
    }

    @Override
    public void release() {
        holds--;
        forgetIfUnused();
    }

    /** Undoes one {@link #hold}, and leaves this peer known for an operation that is about to be opened. */
    public void releaseToOperation() {
        holds--;
    }

    @Override
    public boolean hasOperations() {
        return (receives | sends | accesses) != 0;
    }

    /** Tells whether a receive that is directed at this peer is pending. */
    public boolean hasReceives() {
        return receives != 0;
    }

    /** Returns the number of pending sends, reads, writes and atomics. */
    public int outgoingCount() {
        return sends + accesses;
    }

    /** Counts an operation in. */
    public void countIn(long flags) {
        count(flags, 1);
    }

    /** Counts some operations out, and drops this peer from its table if nothing holds it any more. */
    public void countOut(long flags, int operations) {
        count(flags, -operations);
        forgetIfUnused();
    }

    private void count(long flags, int change) {
        if ((flags & Flags.ACCESS) != 0) {
            accesses += change;
        } else if ((flags & Flags.SEND) != 0) {
            sends += change;
        } else {
            receives += change;
        }
    }

    /** Tells whether operations wait behind a fence. */
    public boolean isFenced() {
        return heldCount > 0;
    }

    /** Puts an operation behind the fence. */
    public void holdBack(PooledOperation operation) {
        if (held == null) {
            held = new LinkedQueue<>();
        }
        operation.stage = PooledOperation.HELD;
        held.add(operation);
        heldCount++;
        openLane = null;
    }

    /** Removes the oldest operation from behind the fence if it may start now, or returns {@code null}. */
    public @Nullable PooledOperation takeUnfenced() {
        Operation first = held == null ? null : held.peek();
        if (held == null || first == null || (first.is(Flags.FENCE) && outgoingCount() > heldCount)) {
            return null;
        }
        held.remove();
        heldCount--;
        setLane(lane);
        return (PooledOperation) first;
    }

    /** Takes an operation out from behind the fence. */
    public void unhold(PooledOperation operation) {
        if (requireNonNull(held).remove(operation)) {
            heldCount--;
            setLane(lane);
        }
    }

    /** Tells whether a region is this peer's. */
    @SuppressWarnings("ReferenceEquality") // a cache of the comparison of addresses
    public boolean owns(RemoteRegion region) {
        if (region != recentRegion && region.owner().equals(address)) {
            recentRegion = region;
        }
        return region == recentRegion;
    }

    /** Tells whether an access that ran now would overtake no other, and no fence. */
    public boolean hasNoAccesses() {
        return (accesses | heldCount) == 0;
    }

    /** Returns the mapping of a region, if there is one already. */
    public @Nullable MappedRegion mappingOf(RemoteRegion region) {
        MappedRegion mapping = recentMapping;
        return mapping != null && mapping.isKnownAs(region) ? mapping : findMapping(region);
    }

    private @Nullable MappedRegion findMapping(RemoteRegion region) {
        MappedRegion mapping = route().findMapping(region.key());
        if (mapping == null || !mapping.recognises(region)) {
            return null;
        }
        if (mapped == null) {
            mapped = new MappedMeters(mapping.meter, mapping.meter.openPart(), mapping.meter.openPart());
        }
        if (mapping.writes != mapped.writes) { // storing a reference can cost the collector's barrier a full fence
            mapping.writes = mapped.writes;
            mapping.reads = mapped.reads;
        }
        recentMapping = mapping;
        return mapping;
    }

    /** Drops this peer from its table if nothing holds it. */
    private void forgetIfUnused() {
        if (holds == 0 && !hasOperations()) {
            forget();
        }
    }

    private void forget() {
        if (mapped != null) {
            mapped.whole.closePart(mapped.writes);
            mapped.whole.closePart(mapped.reads);
        }
        table.forget(this);
    }

    @Override
    public String toString() {
        return address.toString();
    }
}
