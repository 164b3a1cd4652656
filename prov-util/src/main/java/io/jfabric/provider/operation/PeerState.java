package io.jfabric.provider.operation;

import io.jfabric.Address;
import io.jfabric.RemoteRegion;
import io.jfabric.provider.Flags;
import io.jfabric.provider.MappedRegion;
import io.jfabric.provider.Operation;
import io.jfabric.provider.OperationQueue;
import io.jfabric.provider.Region;
import io.jfabric.provider.Route;
import io.jfabric.provider.peer.TablePeer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Another endpoint, as one endpoint knows it: by its address, whether or not that is in the address vector. It stays in
 * its {@link PeerTable} for as long as an operation, a waiting message or a transport holds it.
 */
public final class PeerState {
    /** The id that no remote has, which a receive uses to accept any. */
    public static final long ANY = 0;

    private final PeerTable peerTable;
    private final long id;
    private final Address address;
    private @Nullable Route route;
    private int holds;
    private int operations;
    private int outgoing;
    private int accesses;

    /** The operations behind a fence, the first of which has one. */
    private @Nullable OperationQueue held;

    private int heldCount;

    private @Nullable MappedRegion recentMapping;
    private @Nullable RemoteRegion recentRegion;

    @Nullable
    TablePeer peer;

    /** The version of the address vector in which {@link #peer} was looked up. */
    long peerVersion = -1;

    PeerState(PeerTable peerTable, long id, Address address) {
        this.peerTable = peerTable;
        this.id = id;
        this.address = address;
    }

    /** Returns a number that no other remote of this endpoint has had. */
    public long id() {
        return id;
    }

    /** Returns the address. */
    public Address address() {
        return address;
    }

    /** Returns the way to this remote, which is chosen once. */
    public Route route() {
        if (route == null) {
            route = peerTable.routeTo(this);
        }
        return route;
    }

    /** Returns this remote's entry in the address vector, or {@code null}. */
    public @Nullable TablePeer peer() {
        if (peerVersion != peerTable.table.version()) {
            peerTable.refreshPeer(this);
        }
        return peer;
    }

    /** Returns the address for people to read, with its index if it is in the address vector. */
    public String name() {
        return Objects.requireNonNullElse(peer(), address).toString();
    }

    /** Keeps this remote known. */
    public void hold() {
        holds++;
    }

    /** Undoes one {@link #hold}. */
    public void release() {
        holds--;
        forgetIfUnused();
    }

    /** Tells whether an operation to this remote, or a receive directed at it, is pending. */
    public boolean hasOperations() {
        return operations > 0;
    }

    /** Returns the number of pending sends, reads, writes and atomics. */
    public int outgoingCount() {
        return outgoing;
    }

    /** Counts an operation in, with 1, or out, with -1. */
    void countOperation(long flags, int change) {
        operations += change;
        outgoing += (flags & Flags.OUTGOING) != 0 ? change : 0;
        accesses += (flags & Flags.ACCESS) != 0 ? change : 0;
    }

    /** Tells whether operations wait behind a fence. */
    public boolean isFenced() {
        return heldCount > 0;
    }

    /** Puts an operation behind the fence. */
    public void holdBack(Operation operation) {
        if (held == null) {
            held = new OperationQueue();
        }
        operation.stage = Operation.HELD;
        held.add(operation);
        heldCount++;
    }

    /** Removes the oldest operation from behind the fence if it may start now, or returns {@code null}. */
    public @Nullable Operation takeUnfenced() {
        Operation first = held == null ? null : held.peek();
        if (held == null || first == null || (first.is(Flags.FENCE) && outgoing > heldCount)) {
            return null;
        }
        held.remove();
        heldCount--;
        return first;
    }

    /** Tells whether a region is this remote's. */
    @SuppressWarnings("ReferenceEquality") // a cache of the comparison of addresses
    public boolean owns(RemoteRegion region) {
        if (region != recentRegion && region.owner().equals(address)) {
            recentRegion = region;
        }
        return region == recentRegion;
    }

    /**
     * Returns the mapping of a region if an access may be made in it now, overtaking none, and otherwise {@code null}.
     */
    public @Nullable MappedRegion mappedRegion(RemoteRegion region) {
        MappedRegion mapping = recentMapping;
        if (mapping == null || !mapping.isKnownAs(region)) {
            mapping = (region.traits() & Region.MAPPABLE) == 0 ? null : route().findMapping(region.key());
            if (mapping == null || !mapping.recognises(region)) {
                return null;
            }
            recentMapping = mapping;
        }
        return (accesses | heldCount) == 0 && mapping.isOwnerOpen() ? mapping : null;
    }

    /** Drops this remote from the directory if nothing holds it. */
    public void forgetIfUnused() {
        if (holds == 0 && operations == 0) {
            peerTable.forget(this);
        }
    }

    @Override
    public String toString() {
        return address.toString();
    }
}
