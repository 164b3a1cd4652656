package io.jfabric.core.peer;

import io.jfabric.Address;
import io.jfabric.Peer;
import org.jspecify.annotations.Nullable;

/** An entry of an {@link AddressTable}. */
public final class TablePeer implements Peer {
    private final int index;
    private final Address address;

    /** The table that holds this peer, until it is removed. */
    volatile @Nullable AddressTable table;

    /** How many inserts have not been matched by a remove. Guarded by the table's monitor. */
    int insertions = 1;

    volatile long userId = -1;

    TablePeer(AddressTable table, int index, Address address) {
        this.table = table;
        this.index = index;
        this.address = address;
    }

    /** Tells whether this peer has left its table. */
    public boolean isRemoved() {
        return table == null;
    }

    /** Tells whether this peer is in a table now. */
    public boolean isIn(AddressTable candidate) {
        return table == candidate;
    }

    @Override
    public int index() {
        return index;
    }

    @Override
    public Address address() {
        return address;
    }

    @Override
    public long userId() {
        return userId;
    }

    @Override
    public String toString() {
        return "peer " + index + " (" + address + ")";
    }
}
