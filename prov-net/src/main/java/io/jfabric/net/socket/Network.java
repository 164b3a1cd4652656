package io.jfabric.net.socket;

import io.jfabric.Address;
import io.jfabric.FabricException;
import io.jfabric.net.builtin.Clock;
import io.jfabric.os.CallScratch;
import io.jfabric.os.OsException;
import io.jfabric.os.Poller;
import io.jfabric.os.TcpSocket;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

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
    Socket open(Address peer);

    /** Makes an empty set. */
    SocketSet newSet();

    /** Has the domain's thread run {@code reader} whenever a socket can be read, and maybe once after {@link #forget}. */
    void watch(Socket socket, Runnable reader);

    /** Stops watching a socket, if it was watched. */
    void forget(Socket socket);

    /** Looks for events, at the start of each of the device's polls. */
    default void poll() {}

    /** Sees to it that the next event wakes the endpoint, if that takes more than its set's descriptors. */
    default void prepareToSleep() {}

    /** Frees what the network holds, after the device's sockets. */
    default void close() {}

    /** A non-blocking socket. A method that says nothing is that of {@link TcpSocket}. */
    interface Socket extends AutoCloseable {

        @Nullable
        Socket accept();

        /** Starts or goes on with a call, and tells whether the connection stands. */
        boolean connect(Address peer) throws Unreachable;

        default void tune(int probeSeconds) {}

        default void growReceiveBuffer(int byteCount) {}

        default void acknowledgeAtOnce() {}

        /** Returns how a caller sees its connection, for the listener's {@link #reachOf}. */
        byte[] ends();

        /** Tells where the caller of an accepted socket is. */
        Reach reachOf(byte[] callersEnds);

        /** Returns why the socket has ended, if that is known and out of the ordinary. */
        default Optional<String> trouble() {
            return Optional.empty();
        }

        /** Sends a message of the greeting. An empty send buffer takes all of it, and a hang-up is found by reading. */
        default void sendWhole(byte[] bytes) {
            try (Arena arena = Arena.ofConfined()) {
                long _ = send(arena.allocateFrom(ValueLayout.JAVA_BYTE, bytes), 0, bytes.length);
            }
        }

        long receive(CallScratch scratch, MemorySegment target, long offset, long count);

        long send(MemorySegment source, long offset, long count);

        long send(
                CallScratch scratch,
                MemorySegment head,
                long headOffset,
                long headCount,
                MemorySegment body,
                long offset,
                long count);

        boolean hasHungUp(CallScratch scratch);

        int unacknowledged();

        boolean isSilentFor(Duration time);

        void shutDown();

        @Override
        void close();
    }

    /** The sockets that an endpoint reads. Each method is that of {@link Poller}. */
    interface SocketSet extends AutoCloseable {
        void add(Socket socket, long key);

        void rename(Socket socket, long key);

        void remove(Socket socket);

        void poll(LongConsumer ready);

        boolean isAnyReady();

        /** Returns the descriptors that have an event whenever one of the sockets has. */
        List<Integer> wakeDescriptors();

        @Override
        void close();
    }
}
