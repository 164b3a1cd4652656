package io.jfabric.efa.soft;

import io.jfabric.efa.device.Device;
import io.jfabric.efa.device.Request;
import io.jfabric.os.OsException;
import io.jfabric.os.ScratchPages;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.LongConsumer;

/** The connections that a device reads. Each is known to the kernel by its place here. */
final class ConnectionSet implements AutoCloseable {
    /** So few sockets are cheaper to read than to ask about. */
    private static final int ALWAYS_READ = 2;

    private static final int SPARE_BUFFERS = 64;

    private final Network.SocketSet sockets;
    private final Watchdog watchdog;
    private final ArrayList<Connection> all = new ArrayList<>();
    private final Queue<Connection> ready = new ArrayDeque<>(128);
    private final Queue<ScratchPages> spareBuffers = new ArrayDeque<>(SPARE_BUFFERS);
    private final LongConsumer markReady = this::markReady;

    ConnectionSet(Network network, Duration patience) {
        sockets = network.newSet();
        watchdog = new Watchdog(network, patience);
    }

    List<Connection> all() {
        return all;
    }

    /** Returns pages for a connection, or throws an {@link OsException}. */
    ScratchPages takeBuffers() {
        return spareBuffers.isEmpty() ? new ScratchPages(Connection.BUFFER_BYTES) : spareBuffers.remove();
    }

    /** Adds a connection, or throws an {@link OsException} with nothing done. */
    void add(Connection connection) {
        all.ensureCapacity(all.size() + 1);
        sockets.add(connection.socket, all.size());
        connection.place = all.size();
        all.add(connection);
        watchdog.watch(connection);
    }

    /** Stops reading a connection that will carry nothing more. It stays open, or the peer would take it for lost. */
    void retire(Connection connection) {
        if (connection.retired) {
            return;
        }
        connection.retired = true;
        int place = connection.place;
        Connection last = all.removeLast();
        sockets.remove(connection.socket);
        if (place < all.size()) {
            all.set(place, last);
            last.place = place;
            sockets.rename(last.socket, place);
        }
        watchdog.forget(connection);
    }

    /** Closes a connection, and hands over the requests that have not been finished. */
    void close(Connection connection, List<Request> unfinished) {
        retire(connection);
        connection.close(unfinished);
        if (spareBuffers.size() < SPARE_BUFFERS) {
            spareBuffers.add(connection.buffers);
        }
    }

    /** Reads those that have something, and returns a count of it. If the listener throws, the next call goes on there. */
    int read(Device.Listener listener) {
        if (ready.isEmpty() && all.size() > ALWAYS_READ) {
            sockets.poll(markReady);
        } else if (ready.isEmpty()) {
            for (int i = 0; i < all.size(); i++) {
                ready.add(all.get(i));
            }
        }
        int work = 0;
        for (Connection connection; (connection = ready.peek()) != null; ready.remove()) {
            work += connection.isReady() && !connection.retired ? connection.reader.read(listener) : 0;
        }
        return work;
    }

    private void markReady(long place) {
        ready.add(all.get((int) place));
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
