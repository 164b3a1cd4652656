package io.jfabric.net.tcp;

import io.jfabric.net.builtin.Clock;
import io.jfabric.os.ByteSocket;
import io.jfabric.os.Descriptor;
import io.jfabric.os.Poller;
import io.jfabric.os.SocketLoop;
import io.jfabric.os.TcpSocket;
import java.net.InetAddress;
import java.util.List;
import java.util.function.LongConsumer;

/** The kernel's sockets, and the domain's thread. */
final class LinuxNetwork extends Clock.Real implements TcpNetwork {
    LinuxNetwork(SocketLoop loop) {
        super(loop);
    }

    private static Descriptor descriptorOf(ByteSocket socket) {
        return ((TcpSocket) socket).descriptor();
    }

    @Override
    public ByteSocket.Inet open(InetAddress family) {
        return TcpSocket.open(family);
    }

    @Override
    public SocketSet newSet() {
        return new Epoll(new Poller());
    }

    @Override
    public void watch(ByteSocket socket, Runnable reader) {
        loop.watch(descriptorOf(socket), reader);
    }

    @Override
    public void forget(ByteSocket socket) {
        loop.forget(descriptorOf(socket));
    }

    private record Epoll(Poller poller) implements SocketSet {
        @Override
        public void add(ByteSocket socket, long key) {
            poller.add(descriptorOf(socket), key);
        }

        @Override
        public void rename(ByteSocket socket, long key) {
            poller.rename(descriptorOf(socket), key);
        }

        @Override
        public void remove(ByteSocket socket) {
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
