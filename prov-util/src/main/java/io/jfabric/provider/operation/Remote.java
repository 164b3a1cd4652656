package io.jfabric.provider.operation;

import io.jfabric.Address;
import io.jfabric.provider.peer.TablePeer;
import org.jspecify.annotations.Nullable;

/**
 * Another endpoint, as one endpoint knows it: by its address, whether or not that is in the address vector. It stays in
 * its {@link Directory} for as long as an operation, a waiting message or a transport holds it.
 */
public final class Remote {
    /** The id that no remote has, which a receive uses to accept any. */
    public static final long ANY = 0;

    private final Directory directory;
    private final long id;
    private final Address address;
    private @Nullable Route route;
    private int holds;
    private int operations;

    @Nullable
    TablePeer peer;

    /** The version of the address vector in which {@link #peer} was looked up. */
    long peerVersion = -1;

    Remote(Directory directory, long id, Address address) {
        this.directory = directory;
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
            route = directory.routeTo(this);
        }
        return route;
    }

    /** Returns this remote's entry in the address vector, or {@code null}. */
    public @Nullable TablePeer peer() {
        if (peerVersion != directory.table.version()) {
            directory.refreshPeer(this);
        }
        return peer;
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

    /** Tells whether a send to this remote, or a receive directed at it, is pending. */
    public boolean hasOperations() {
        return operations > 0;
    }

    void operationOpened() {
        operations++;
    }

    void operationEnded() {
        operations--;
        forgetIfUnused();
    }

    /** Drops this remote from the directory if nothing holds it. */
    public void forgetIfUnused() {
        if (holds == 0 && operations == 0) {
            directory.forget(this);
        }
    }

    @Override
    public String toString() {
        return address.toString();
    }
}
