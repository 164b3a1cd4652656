package io.jfabric.efa.soft;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.efa.device.Card;
import io.jfabric.efa.device.Identity;
import io.jfabric.os.Log;
import io.jfabric.os.OsException;
import io.jfabric.os.TcpSocket;
import io.jfabric.provider.Failure;
import java.lang.System.Logger.Level;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * What an endpoint's sockets need while it does not poll. This runs on the domain's thread, and under its own monitor.
 */
final class Acceptor implements AutoCloseable {
    /** A connection whose greeting was right. */
    record Arrival(TcpSocket socket, Address peer) {}

    /** The most connections that may wait for their greetings, and for how long. */
    static final int MAX_STRANGERS = 256;

    private static final Duration GREETING_TIME = Duration.ofSeconds(10);
    private static final Duration ROUND = Duration.ofMillis(500);
    private static final Log LOG = new Log("io.jfabric.efa");

    private static final class Stranger {
        final long since = System.nanoTime();
        final byte[] bytes = new byte[Greeting.BYTES];
        byte[] challenge = {};
        int length;
    }

    final Set<Connection> watched = ConcurrentHashMap.newKeySet();
    private final Queue<Arrival> arrivals = new ConcurrentLinkedQueue<>();
    private final Map<TcpSocket, Stranger> strangers = new LinkedHashMap<>();
    private final MemorySegment buffer = Arena.ofAuto().allocate(Greeting.BYTES);
    private final TcpSocket listener;
    private final Address self;
    private final Greeting greeting;
    private final Duration patience;
    private final Card.Setup setup;
    private volatile boolean hasArrivals;
    private long turnedAway;
    private boolean listening;
    private boolean inRounds;
    private boolean closed;

    Acceptor(TcpSocket listener, Address self, Greeting greeting, Duration patience, Card.Setup setup) {
        this.listener = listener;
        this.self = self;
        this.greeting = greeting;
        this.patience = patience;
        this.setup = setup;
    }

    synchronized void listen() {
        setup.socketLoop().watch(listener.descriptor(), this::acceptAll);
        listening = true;
    }

    boolean hasArrivals() {
        return hasArrivals;
    }

    @Nullable
    Arrival pollArrival() {
        hasArrivals = false; // first, so that one which is being added sets it again
        return arrivals.poll();
    }

    /** Takes in every greeting that has been sent, so that a peer's last packets are seen before its death is. */
    synchronized void catchUp() {
        acceptAll();
        List.copyOf(strangers.keySet()).forEach(this::hear);
    }

    private synchronized void acceptAll() {
        try {
            for (int left = MAX_STRANGERS; left > 0 && !closed; left--) {
                TcpSocket socket = listener.accept();
                if (socket == null) {
                    return;
                }
                meet(socket);
            }
        } catch (OsException e) { // the callers wait in the backlog until the next round
            warn(Failure.ofSystem("accept a peer", e.errno(), e.getMessage()).message());
            setup.socketLoop().forget(listener.descriptor());
            listening = false;
            startRounds();
        }
    }

    private void meet(TcpSocket socket) {
        if (strangers.size() == MAX_STRANGERS) {
            turnAway(strangers.keySet().iterator().next());
        }
        Stranger stranger = new Stranger();
        strangers.put(socket, stranger);
        startRounds();
        if (SoftAddresses.isNamed(Identity.fromBytes(self.identity()))) {
            stranger.challenge = Greeting.random16();
            socket.send(buffer.copyFrom(MemorySegment.ofArray(stranger.challenge)), 0, Greeting.CHALLENGE_BYTES, false);
        }
        setup.socketLoop().watch(socket.descriptor(), () -> hear(socket));
        hear(socket);
    }

    private synchronized void hear(TcpSocket socket) {
        Stranger stranger = strangers.get(socket);
        long count = stranger == null ? TcpSocket.NOT_NOW : socket.receive(buffer, 0, Greeting.BYTES - stranger.length);
        if (stranger == null || count == TcpSocket.NOT_NOW) {
            return;
        }
        MemorySegment.copy(buffer, JAVA_BYTE, 0, stranger.bytes, stranger.length, (int) count);
        stranger.length += (int) count;
        if (count > 0 && stranger.length < Greeting.BYTES) {
            return;
        }
        Address peer = count == 0 ? null : greeting.read(stranger.bytes, stranger.challenge);
        if (peer == null) {
            turnAway(socket);
            return;
        }
        strangers.remove(socket);
        setup.socketLoop().forget(socket.descriptor());
        arrivals.add(new Arrival(socket, peer));
        hasArrivals = true;
        setup.wake().run();
    }

    private void turnAway(TcpSocket socket) {
        if (requireNonNull(strangers.remove(socket)).length > 0 && !closed) {
            warn("turned away a connection that did not prove the secret or FI_EFA_AUTH_KEY");
        }
        setup.socketLoop().forget(socket.descriptor());
        socket.close();
    }

    private void warn(String message) {
        if (Long.bitCount(++turnedAway) == 1) {
            LOG.log(Level.WARNING, self + " " + message + " (" + turnedAway + " so far)");
        }
    }

    synchronized void startRounds() {
        if (!inRounds) {
            inRounds = true;
            setup.socketLoop().after(ROUND, this::round);
        }
    }

    private synchronized void round() {
        inRounds = false;
        if (closed) {
            return;
        }
        if (!strangers.isEmpty() || !watched.isEmpty() || !listening) {
            startRounds();
        }
        long now = System.nanoTime();
        strangers.entrySet().stream()
                .filter(entry -> now - entry.getValue().since > GREETING_TIME.toNanos())
                .map(Map.Entry::getKey)
                .toList()
                .forEach(this::turnAway);
        for (Connection connection : watched) {
            if (connection.socket.isSilentFor(patience)) {
                connection.silent = true;
                connection.socket.shutDown();
            }
        }
        if (!listening) {
            listen();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        setup.socketLoop().forget(listener.descriptor());
        listener.close();
        List.copyOf(strangers.keySet()).forEach(this::turnAway);
        arrivals.forEach(arrival -> arrival.socket().close());
    }
}
