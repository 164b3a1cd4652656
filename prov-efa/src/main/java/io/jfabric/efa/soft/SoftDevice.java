package io.jfabric.efa.soft;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.Memory;
import io.jfabric.RemoteAccess;
import io.jfabric.efa.device.Card;
import io.jfabric.efa.device.Device;
import io.jfabric.efa.device.Identity;
import io.jfabric.efa.device.LinkedQueue;
import io.jfabric.efa.device.Path;
import io.jfabric.efa.device.Registration;
import io.jfabric.efa.device.Request;
import io.jfabric.os.CallScratch;
import io.jfabric.os.Log;
import io.jfabric.os.OsException;
import io.jfabric.os.Poller;
import io.jfabric.os.TcpSocket;
import io.jfabric.provider.Failure;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** One endpoint's connections. */
final class SoftDevice implements Device {
    /** So few sockets are cheaper to read than to ask about. */
    private static final int ALWAYS_READ = 2;

    /** The longest sleep while a socket is full or connecting. */
    private static final long NAP_NANOS = 10_000_000;

    /** The kernel's probes of a silent host within the time that it is given. */
    private static final int PROBES = 5;

    final KeyTable keys = new KeyTable();
    final CallScratch scratch = new CallScratch();
    final Greeting greeting;
    final Duration patience;

    /** The packets that the kernel has taken. */
    final Queue<Request> sent = new LinkedQueue<>();

    final Queue<Connection> ended = new ArrayDeque<>();

    private final Address address;

    private final Poller poller;
    private final Acceptor acceptor;
    private final Map<Address, SoftPath> paths = new HashMap<>();

    /** Each is known to the poller by its place here. */
    private final List<Connection> connections = new ArrayList<>();

    private final Queue<Connection> unflushed = new LinkedQueue<>();
    private final Queue<Connection> ready = new ArrayDeque<>();
    private final LongConsumer markReady = this::markReady;

    SoftDevice(TcpSocket listener, Address address, String jobKey, Duration patience, Card.Setup setup) {
        this.address = address;
        this.patience = patience;

        greeting = new Greeting(address, jobKey);
        poller = new Poller();
        acceptor = new Acceptor(listener, address, greeting, patience, setup);
        acceptor.listen();
    }

    @Override
    public Address address() {
        return address;
    }

    @Override
    public Path pathTo(Address peer) {
        SoftPath path = paths.get(peer);
        if (path == null) {
            greeting.checkCanGreet(peer);
            path = new SoftPath(peer);
            try {
                list(attach(
                        path,
                        TcpSocket.open(SoftAddresses.socketOf(Identity.fromBytes(peer.identity()))
                                .getAddress()),
                        false));
            } catch (OsException e) {
                throw Failure.ofSystem("connect to " + peer, e.errno(), e.getMessage())
                        .toException(e);
            }
        }
        return path;
    }

    private Connection attach(SoftPath path, TcpSocket socket, boolean accepted) {
        Connection connection;
        try {
            socket.tune((int) Math.max(1, patience.toSeconds() / PROBES));
            poller.add(socket.descriptor(), connections.size());
            connection = new Connection(this, path, socket, accepted);
        } catch (OsException e) {
            poller.remove(socket.descriptor());
            socket.close();
            throw e;
        }
        connection.place = connections.size();
        connections.add(connection);
        path.connections.add(connection);
        paths.put(path.address(), path);
        path.moving = path.connections.size() == 2
                && Arrays.compare(address.identity(), path.address().identity()) > 0;
        acceptor.watched.add(connection);
        acceptor.startRounds();
        return connection;
    }

    @Override
    public void drop(Path path) {
        for (Connection connection : ((SoftPath) path).connections) {
            connection.end(new Failure(Errno.EPROTO, path.address() + " has been cut off"));
        }
    }

    @Override
    public @Nullable Registration register(Memory memory, Set<RemoteAccess> access) {
        return memory.isNative() ? keys.register(memory, access) : null;
    }

    @Override
    public boolean post(Request request) {
        SoftPath path = (SoftPath) requireNonNull(request.path);
        Connection connection = path.connections.getFirst();
        if (path.moving && connection.admitted && connection.awaited.isEmpty() && connection.writer.isDone()) {
            path.moving = false;
            retire(connection);
            Collections.reverse(path.connections);
            connection = path.connections.getFirst();
        }
        if (!connection.writer.reserve()) {
            return false;
        }
        request.confirmed |= path.moving;
        connection.writer.add(request);
        list(connection);
        return true;
    }

    void list(Connection connection) {
        if (!connection.listed) {
            connection.listed = true;
            unflushed.add(connection);
        }
    }

    @Override
    public void flush(boolean more) {
        for (int left = unflushed.size(); left > 0; left--) {
            Connection connection = unflushed.remove();
            connection.listed = !connection.flush(more) && unflushed.add(connection);
        }
    }

    @Override
    public int poll(Listener listener) {
        int work = acceptor.hasArrivals() ? admit(listener) : 0;
        return connections.isEmpty() ? work : work + pollConnections(listener);
    }

    private int pollConnections(Listener listener) {
        flush(false);
        int work = reportSent(listener);
        if (connections.size() > ALWAYS_READ) {
            poller.poll(markReady);
        } else {
            for (int i = 0; i < connections.size(); i++) {
                ready.add(connections.get(i));
            }
        }
        for (Connection connection; (connection = ready.poll()) != null; ) {
            work += connection.isReady() && !connection.retired ? connection.reader.read(listener) : 0;
        }
        flush(false);
        for (Connection connection; (connection = ended.poll()) != null; work++) {
            acceptor.catchUp();
            admit(listener);
            lose(connection.path, connection.failure(), listener);
        }
        return work + reportSent(listener);
    }

    private void markReady(long place) {
        ready.add(connections.get((int) place));
    }

    private int reportSent(Listener listener) {
        int count = 0;
        for (Request request; (request = sent.poll()) != null; count++) {
            listener.finished(request, null);
        }
        return count;
    }

    private int admit(Listener listener) {
        int count = 0;
        for (Acceptor.Arrival arrival; (arrival = acceptor.pollArrival()) != null; count++) {
            SoftPath old = paths.get(arrival.peer());
            if (old != null) {
                drain(old, listener);
                if (old.peerHasSent) {
                    lose(old, new Failure(Errno.ECONNRESET, old.address() + " has started afresh"), listener);
                }
            }
            try {
                attach(paths.getOrDefault(arrival.peer(), new SoftPath(arrival.peer())), arrival.socket(), true);
            } catch (OsException e) {
                new Log("io.jfabric.efa")
                        .log(
                                Level.WARNING,
                                Failure.ofSystem("accept " + arrival.peer(), e.errno(), e.getMessage())
                                        .message());
            }
        }
        return count;
    }

    private static void drain(SoftPath path, Listener listener) {
        for (Connection connection : path.connections) {
            while (connection.isReady() && connection.reader.read(listener) > 0) {}
        }
    }

    /** Ends a path, unless that has been done, after taking in all that its peer has sent. */
    private void lose(SoftPath path, Failure failure, Listener listener) {
        if (!paths.remove(path.address(), path)) {
            return;
        }
        drain(path, listener);
        reportSent(listener);
        listener.lost(path, failure);
        List<Request> unfinished = new ArrayList<>();
        path.connections.forEach(connection -> detach(connection, unfinished));
        unfinished.forEach(request -> listener.finished(request, failure));
    }

    /** Stops reading a connection that will carry nothing more. It stays open, or the peer would take it for lost. */
    void retire(Connection connection) {
        if (connection.retired) {
            return;
        }
        connection.retired = true;
        int place = connection.place;
        Connection last = connections.removeLast();
        poller.remove(connection.socket.descriptor());
        if (place < connections.size()) {
            connections.set(place, last);
            last.place = place;
            poller.rename(last.socket.descriptor(), place);
        }
        acceptor.watched.remove(connection);
    }

    private void detach(Connection connection, List<Request> unfinished) {
        retire(connection);

        connection.close(unfinished);
    }

    @Override
    public List<Integer> wakeDescriptors() {
        return List.of(poller.descriptor().number());
    }

    /** A socket that already has bytes makes no new event. */
    @Override
    public long prepareToSleep() {
        if (!sent.isEmpty() || !ended.isEmpty() || poller.isAnyReady()) {
            return 0;
        }
        return unflushed.isEmpty() ? Long.MAX_VALUE : NAP_NANOS;
    }

    /**
     * A socket that is closed with bytes unread is reset, which drops those that the other host has not acknowledged.
     */
    @Override
    public boolean isSending() {
        return connections.stream()
                .anyMatch(connection -> !connection.hasEnded()
                        && (!connection.writer.isDone()
                                || (connection.isReady() && connection.socket.hasUnacknowledged())));
    }

    @Override
    public void close() {
        acceptor.close();

        paths.values().forEach(path -> path.connections.forEach(connection -> connection.close(new ArrayList<>())));
        poller.close();
        scratch.close();
    }
}
