package io.jfabric.net.tcp;

import io.jfabric.net.builtin.Clock;
import io.jfabric.os.CallScratch;
import io.jfabric.os.Descriptor;
import io.jfabric.os.Poller;
import io.jfabric.os.SocketLoop;
import io.jfabric.os.TcpSocket;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The kernel's sockets, and the domain's thread. */
final class LinuxNetwork extends Clock.Real implements TcpNetwork {
    LinuxNetwork(SocketLoop loop) {
        super(loop);
    }

    private static Descriptor descriptorOf(Socket socket) {
        return ((LinuxSocket) socket).tcp().descriptor();
    }

    @Override
    public Stream open(InetAddress family) {
        return new LinuxSocket(TcpSocket.open(family));
    }

    @Override
    public SocketSet newSet() {
        return new Epoll(new Poller());
    }

    @Override
    public void watch(Socket socket, Runnable reader) {
        loop.watch(descriptorOf(socket), reader);
    }

    @Override
    public void forget(Socket socket) {
        loop.forget(descriptorOf(socket));
    }

    private record LinuxSocket(TcpSocket tcp) implements Stream {
        @Override
        public int listen(InetSocketAddress local) {
            return tcp.listen(local);
        }

        @Override
        public @Nullable Socket accept() {
            TcpSocket caller = tcp.accept();
            return caller == null ? null : new LinuxSocket(caller);
        }

        @Override
        public boolean connect(InetSocketAddress remote) {
            return tcp.connect(remote);
        }

        @Override
        public void tune(int probeSeconds) {
            tcp.tune(probeSeconds);
        }

        @Override
        public void growReceiveBuffer(int byteCount) {
            tcp.growReceiveBuffer(byteCount);
        }

        @Override
        public void acknowledgeAtOnce() {
            tcp.acknowledgeAtOnce();
        }

        @Override
        public InetSocketAddress localAddress() {
            return tcp.localAddress();
        }

        @Override
        public InetSocketAddress remoteAddress() {
            return tcp.remoteAddress();
        }

        @Override
        public long receive(CallScratch scratch, MemorySegment target, long offset, long count) {
            return tcp.receive(scratch, target, offset, count);
        }

        @Override
        public long send(MemorySegment source, long offset, long count) {
            return tcp.send(source, offset, count);
        }

        @Override
        public long send(
                CallScratch scratch,
                MemorySegment head,
                long headOffset,
                long headCount,
                MemorySegment body,
                long offset,
                long count) {
            return tcp.send(scratch, head, headOffset, headCount, body, offset, count);
        }

        @Override
        public boolean hasHungUp(CallScratch scratch) {
            return tcp.hasHungUp(scratch);
        }

        @Override
        public int unacknowledged() {
            return tcp.unacknowledged();
        }

        @Override
        public boolean isSilentFor(Duration time) {
            return tcp.isSilentFor(time);
        }

        @Override
        public void shutDown() {
            tcp.shutDown();
        }

        @Override
        public void close() {
            tcp.close();
        }
    }

    private record Epoll(Poller poller) implements SocketSet {
        @Override
        public void add(Socket socket, long key) {
            poller.add(descriptorOf(socket), key);
        }

        @Override
        public void rename(Socket socket, long key) {
            poller.rename(descriptorOf(socket), key);
        }

        @Override
        public void remove(Socket socket) {
            poller.remove(descriptorOf(socket));
        }

        @Override
        public void poll(LongConsumer ready) {
            poller.poll(ready);
        }

        @Override
        public boolean isAnyReady() {
            return poller.isAnyReady();
        }

        @Override
        public List<Integer> wakeDescriptors() {
            return List.of(poller.descriptor().number());
        }

        @Override
        public void close() {
            poller.close();
        }
    }
}
