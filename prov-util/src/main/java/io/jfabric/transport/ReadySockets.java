package io.jfabric.transport;

import io.jfabric.core.LinkedQueue;
import io.jfabric.net.socket.Network;
import io.jfabric.os.ByteSocket;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * The channels that may have something to read. A transport reports a channel once, after a read that has found nothing,
 * so each counts as ready until such a read. Any thread may add one.
 */
final class ReadySockets implements Network.SocketSet {
    private final LinkedQueue<ChannelSocket> listed = new LinkedQueue<>();

    synchronized void add(ChannelSocket socket) {
        socket.mayRead = true;
        if (socket.key != ChannelSocket.NO_KEY) {
            listed.addIfAbsent(socket);
        }
    }

    @Override
    public synchronized void add(ByteSocket socket, long key) {
        rename(socket, key);
        add((ChannelSocket) socket);
    }

    @Override
    public synchronized void rename(ByteSocket socket, long key) {
        ((ChannelSocket) socket).key = key;
    }

    @Override
    public void remove(ByteSocket socket) {
        rename(socket, ChannelSocket.NO_KEY);
    }

    @Override
    public synchronized void poll(LongConsumer ready) {
        for (int left = listed.size(); left > 0; left--) {
            ChannelSocket socket = listed.remove();
            if (socket.mayRead && socket.key != ChannelSocket.NO_KEY) {
                listed.add(socket);
                ready.accept(socket.key);
            }
        }
    }

    @Override
    public synchronized boolean isAnyReady() {
        poll(_ -> {});
        return !listed.isEmpty();
    }

    @Override
    public List<Integer> wakeDescriptors() {
        return List.of();
    }

    @Override
    public void close() {}
}
