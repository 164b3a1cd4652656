package io.jfabric.net.socket;

import io.jfabric.Address;
import io.jfabric.FabricException;
import io.jfabric.net.builtin.Clock;
import io.jfabric.os.ByteSocket;
import io.jfabric.os.OsException;
import io.jfabric.os.Poller;
import java.util.List;
import java.util.function.LongConsumer;

/** All that a {@link SocketDevice} needs of its host: sockets and time. */
public interface Network extends Clock {
    /** Where a caller is, as its listener sees it. */
    enum Reach {
        SAME_HOST,
        DIRECT,
        /** Its address may not lead back to it, as from behind a NAT or a proxy. */
        INDIRECT
    }

    /** Says that a call has failed. The message follows the peer's address. */
    final class Unreachable extends Exception {
        private static final long serialVersionUID = 1;

        final boolean peerHasGone;

        /** Makes one, which says whether it is known that nobody listens. */
        public Unreachable(String message, boolean peerHasGone) {
            super(message);
            this.peerHasGone = peerHasGone;
        }
    }

    /** Makes a socket that can connect to a peer, or throws an {@link OsException} or a {@link FabricException}. */
    ByteSocket open(Address peer);

    /** Starts or goes on with a call, and tells whether the connection stands. */
    boolean connect(ByteSocket socket, Address peer) throws Unreachable;

    /** Returns how a caller sees its connection, for the listener's {@link #reachOf}. */
    byte[] ends(ByteSocket socket);

    /** Tells where the caller of an accepted socket is. */
    Reach reachOf(ByteSocket socket, byte[] callersEnds);

    /** Makes an empty set. */
    SocketSet newSet();

    /** Has the domain's thread run {@code reader} whenever a socket can be read, and maybe once after {@link #forget}. */
    void watch(ByteSocket socket, Runnable reader);

    /** Stops watching a socket, if it was watched. */
    void forget(ByteSocket socket);

    /** Looks for events, at the start of each of the device's polls. */
    default void poll() {}

    /** Sees to it that the next event wakes the endpoint, if that takes more than its set's descriptors. */
    default void prepareToSleep() {}

    /** Frees what the network holds, after the device's sockets. */
    default void close() {}

    /** The sockets that an endpoint reads. Each method is that of {@link Poller}. */
    interface SocketSet extends AutoCloseable {
        void add(ByteSocket socket, long key);

        void rename(ByteSocket socket, long key);

        void remove(ByteSocket socket);

        void poll(LongConsumer ready);

        boolean isAnyReady();

        /** Returns the descriptors that have an event whenever one of the sockets has. */
        List<Integer> wakeDescriptors();

        @Override
        void close();
    }
}
