package io.jfabric.core.peer;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Peer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The address vector. Changes hold its monitor; finding a peer by address does not. */
public final class AddressTable implements AddressVector {
    /** An endpoint, as its address vector sees it. */
    public interface User {
        /** Tells whether an operation with this address is pending. */
        boolean isBusyWith(Address address);

        /** Closes the endpoint. */
        void close();
    }

    private final Consumer<Address> addressCheck;
    private final Consumer<AddressTable> onClose;
    private final Map<Address, TablePeer> byAddress = new ConcurrentHashMap<>();
    private final List<@Nullable TablePeer> byIndex = new ArrayList<>();
    private final BitSet freeIndexes = new BitSet();
    private final List<User> users = new ArrayList<>();

    /** Removed peers whose indexes wait for their operations to end. */
    private final List<TablePeer> retiring = new ArrayList<>();

    private volatile long version;
    private volatile boolean closed;

    /** Makes an empty table, which takes the addresses for which {@code addressCheck} does not throw. */
    public AddressTable(Consumer<Address> addressCheck, Consumer<AddressTable> onClose) {
        this.addressCheck = addressCheck;
        this.onClose = onClose;
    }

    @Override
    public synchronized Peer insert(Address address) {
        checkOpen();
        addressCheck.accept(address);
        TablePeer peer = byAddress.get(address);
        if (peer != null) {
            peer.insertions++;
            return peer;
        }
        retiring.removeIf(this::tryFreeIndex);
        int index = freeIndexes.nextSetBit(0);
        if (index < 0) {
            index = byIndex.size();
            byIndex.add(null);
        }
        freeIndexes.clear(index);
        peer = new TablePeer(this, index, address);
        byIndex.set(index, peer);
        byAddress.put(address, peer);
        changed();
        return peer;
    }

    @Override
    public synchronized void remove(Peer peer) {
        checkOpen();
        TablePeer entry = entryOf(peer);
        if (--entry.insertions == 0) {
            entry.table = null;
            byIndex.set(entry.index(), null);
            byAddress.remove(entry.address());
            changed();
            if (!tryFreeIndex(entry)) {
                retiring.add(entry);
            }
        }
    }

    private boolean tryFreeIndex(TablePeer removed) {
        for (User user : users) {
            if (user.isBusyWith(removed.address())) {
                return false;
            }
        }
        freeIndexes.set(removed.index());
        return true;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // under the monitor
    private void changed() {
        version++;
    }

    @Override
    public synchronized Peer get(int index) {
        checkOpen();
        TablePeer peer = index >= 0 && index < byIndex.size() ? byIndex.get(index) : null;
        if (peer == null) {
            throw new NoSuchElementException("the address vector has no peer at index " + index);
        }
        return peer;
    }

    @Override
    public void setUserId(Peer peer, long userId) {
        checkOpen();
        entryOf(peer).userId = userId;
    }

    @Override
    public Optional<Peer> find(Address address) {
        checkOpen();
        return Optional.ofNullable(lookUp(address));
    }

    @Override
    public int size() {
        checkOpen();
        return byAddress.size();
    }

    /** Returns the entry for an address, or {@code null}. */
    public @Nullable TablePeer lookUp(Address address) {
        return byAddress.get(address);
    }

    /** Returns a number that has changed by the time an insert or remove returns. */
    public long version() {
        return version;
    }

    /** Checks that a caller's peer is one of this table's. */
    public TablePeer entryOf(Peer peer) {
        if (peer instanceof TablePeer entry && entry.isIn(this)) {
            return entry;
        }
        throw new IllegalArgumentException(
                requireNonNull(peer, "peer") + " has been removed, or is in another address vector");
    }

    /** Binds an endpoint. */
    public synchronized void attach(User user) {
        checkOpen();
        users.add(user);
    }

    /** Unbinds an endpoint. */
    public synchronized void detach(User user) {
        users.remove(user);
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the address vector is closed");
        }
    }

    @Override
    public void close() {
        List<User> bound;
        synchronized (this) {
            closed = true;
            bound = List.copyOf(users);
        }
        bound.forEach(User::close);
        onClose.accept(this);
    }
}
