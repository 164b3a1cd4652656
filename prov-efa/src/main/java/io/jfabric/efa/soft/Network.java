package io.jfabric.efa.soft;

import io.jfabric.efa.device.Clock;
import io.jfabric.os.CallScratch;
import io.jfabric.os.Poller;
import io.jfabric.os.TcpSocket;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** All that the TCP device needs of its host: sockets and time. */
interface Network extends Clock {
    /** Makes a socket that can connect to or listen on an address of some family. */
    Socket open(InetAddress family);

    /** Makes an empty set. */
    SocketSet newSet();

    /** Has the domain's thread run {@code reader} whenever a socket can be read, and maybe once after {@link #forget}. */
    void watch(Socket socket, Runnable reader);

    /** Stops watching a socket, if it was watched. */
    void forget(Socket socket);

    /** A non-blocking socket. Each method is that of {@link TcpSocket}. */
    interface Socket extends AutoCloseable {
        int listen(InetSocketAddress local);

        @Nullable
        Socket accept();

        boolean connect(InetSocketAddress remote);

        void tune(int probeSeconds);

        void growReceiveBuffer(int byteCount);

        void acknowledgeAtOnce();

        InetSocketAddress localAddress();

        InetSocketAddress remoteAddress();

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
