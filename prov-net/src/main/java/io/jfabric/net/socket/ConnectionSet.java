package io.jfabric.net.socket;

import io.jfabric.net.builtin.WorkRequest;
import io.jfabric.net.device.Device;
import io.jfabric.os.ByteSocket;
import io.jfabric.os.OsException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.LongConsumer;

/** A device's connections. Each that has a socket to read is known to the kernel by its place here. */
final class ConnectionSet implements AutoCloseable {
    /** So few sockets are cheaper to read than to ask about. */
    private static final int ALWAYS_READ = 2;

    private final Network.SocketSet sockets;
    private final Watchdog watchdog;
    private final ArrayList<SocketConnection> all = new ArrayList<>();
    private final Queue<SocketConnection> ready = new ArrayDeque<>(128);

    private final LongConsumer markReady = this::markReady;

    ConnectionSet(Network network, Watchdog watchdog) {
        sockets = network.newSet();
        this.watchdog = watchdog;
    }

    List<SocketConnection> all() {
        return all;
    }

    void add(SocketConnection connection) {
        connection.place = all.size();
        all.add(connection);
        watchdog.watch(connection);
    }

    /** Starts to read the socket that a connection has got, or throws an {@link OsException}. */
    void startReading(SocketConnection connection, ByteSocket socket) {
        sockets.add(socket, connection.place);
    }

    /** Stops reading a connection that will carry nothing more. It stays open, or the peer would take it for lost. */
    void retire(SocketConnection connection) {
        if (connection.retired) {
            return;
        }
        connection.retired = true;
        int place = connection.place;
        SocketConnection last = all.removeLast();
        Wire wire = connection.wire;
        if (wire != null) {
            sockets.remove(wire.socket);
        }
        if (place < all.size()) {
            all.set(place, last);
            last.place = place;
            Wire moved = last.wire;
            if (moved != null) {
                sockets.rename(moved.socket, place);
            }
        }
        watchdog.forget(connection);
    }

    /** Closes a connection, and hands over the requests that have not been finished. */
    void close(SocketConnection connection, List<WorkRequest> unfinished) {
        retire(connection);
        connection.close(unfinished);
    }

    /** Reads those that have something, and returns a count of it. If the listener throws, the next call goes on there. */
    int read(Device.Listener listener) {
        if (all.size() > ALWAYS_READ) {
            sockets.poll(markReady);
        } else {
            for (int i = 0; i < all.size(); i++) {
                markReady(i);
            }
        }

        int work = 0;
        for (int left = ready.size(); left > 0; left--) {
            SocketConnection connection = ready.element();
            work += connection.retired ? 0 : connection.read(listener);
            ready.remove();
            connection.ready = connection.hasInput() && ready.add(connection);
        }

        return work;
    }

    private void markReady(long place) {
        SocketConnection connection = all.get((int) place);
        connection.ready = connection.ready || ready.add(connection);
    }

    /** Tells whether {@link #read} has work. A socket that already has bytes makes no new event. */
    boolean isAnyReady() {
        return !ready.isEmpty() || sockets.isAnyReady();
    }

    List<Integer> wakeDescriptors() {
        return sockets.wakeDescriptors();
    }

    @Override
    public void close() {
        sockets.close();
    }
}
