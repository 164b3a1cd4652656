package io.jfabric.efa.soft;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.jfabric.Address;
import io.jfabric.os.Heap;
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
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Takes an endpoint's calls while it does not poll. This runs on the domain's thread, and under its own monitor. While it
 * lacks room, descriptors or memory, callers wait in the kernel's backlog.
 */
final class Acceptor implements AutoCloseable {
    /** A connection whose greeting was right. */
    record Accepted(Network.Socket socket, Greeting.Caller caller) {}

    /** The most connections that may wait for their greetings. */
    static final int MAX_STRANGERS = 256;

    /** The most that have greeted, and wait for the endpoint. */
    private static final int MAX_ARRIVALS = 1024;

    private static final Duration GREETING_TIME = Duration.ofSeconds(10);

    /** The time for a greeting while others wait for the place. */
    private static final Duration CROWDED_GREETING_TIME = Duration.ofSeconds(1);

    private static final Duration ROUND = Duration.ofMillis(100);
    private static final Log LOG = new Log("io.jfabric.efa");

    private static final class Stranger {
        final long since;
        final byte[] bytes = new byte[Greeting.BYTES];
        byte[] challenge = {};
        int length;

        Stranger(long since) {
            this.since = since;
        }
    }

    private final Queue<Accepted> arrivals = new ConcurrentLinkedQueue<>();
    private final Map<Network.Socket, Stranger> strangers = new LinkedHashMap<>();
    private final MemorySegment buffer = Arena.ofAuto().allocate(Greeting.BYTES);
    private final Network network;
    private final Network.Socket listener;
    private final Address self;
    private final Greeting greeting;
    private final Runnable wake;
    private volatile boolean hasArrivals;
    private int unadmitted;
    private long warnings;
    private boolean listening;
    private boolean inRounds;
    private boolean closed;

    Acceptor(Network network, Network.Socket listener, Address self, Greeting greeting, Runnable wake) {
        this.network = network;
        this.listener = listener;
        this.self = self;
        this.greeting = greeting;
        this.wake = wake;
    }

    synchronized void listen() {
        if (!listening && !closed && hasRoom()) {
            network.watch(listener, this::acceptAll);
            listening = true;
        }
    }

    private boolean hasRoom() {
        return strangers.size() < MAX_STRANGERS && unadmitted < MAX_ARRIVALS;
    }

    boolean hasArrivals() {
        return hasArrivals;
    }

    /** Moves the arrivals to a list. Each keeps its place here until it has been {@linkplain #admitted admitted}. */
    void drainTo(List<Accepted> list) {
        hasArrivals = false; // first, so that one which is being added sets it again
        try {
            for (Accepted arrival; (arrival = arrivals.peek()) != null; arrivals.remove()) {
                list.add(arrival);
            }
        } catch (OutOfMemoryError e) {
            hasArrivals = true;
            throw e;
        }
    }

    synchronized void admitted() {
        unadmitted--;
    }

    /** Takes in every greeting that has been sent, so that a peer's last packets are seen before its death is. */
    synchronized void catchUp() {
        acceptAll();
        List.copyOf(strangers.keySet()).forEach(this::hear);
    }

    private synchronized void acceptAll() {
        try {
            for (int left = MAX_STRANGERS; left > 0 && !closed; left--) {
                if (!hasRoom()) {
                    pause();
                    return;
                }
                Heap.checkRoom();
                Network.Socket socket = listener.accept();
                if (socket == null) {
                    return;
                }
                meet(socket);
            }
        } catch (OsException e) {
            pause();
            warn(Failure.ofSystem("accept a peer", e.errno(), e.getMessage()).message());
        }
    }

    private void pause() {
        startRounds();
        network.forget(listener);
        listening = false;
    }

    private void meet(Network.Socket socket) {
        Stranger stranger = new Stranger(network.nanoTime());
        strangers.put(socket, stranger);
        startRounds(); // which also hear a socket that cannot be watched
        if (SoftAddresses.isNamed(self)) {
            stranger.challenge = Greeting.random16();
            socket.send(buffer.copyFrom(MemorySegment.ofArray(stranger.challenge)), 0, Greeting.CHALLENGE_BYTES, false);
        }
        hear(socket);
        if (strangers.containsKey(socket)) {
            network.watch(socket, () -> hear(socket));
        }
    }

    /** It may be run again after it has run out of memory. */
    private synchronized void hear(Network.Socket socket) {
        Stranger stranger = strangers.get(socket);
        if (stranger == null) {
            return;
        }
        int missing = Greeting.BYTES - stranger.length;
        long count = missing == 0 ? TcpSocket.NOT_NOW : socket.receive(buffer, 0, missing);
        if (count > 0) {
            MemorySegment.copy(buffer, JAVA_BYTE, 0, stranger.bytes, stranger.length, (int) count);
            stranger.length += (int) count;
        }
        if (Greeting.isOfOtherRelease(stranger.bytes, stranger.length)) {
            turnAway(socket, Frames.OTHER_RELEASE);
            warn("turned away a peer that runs another release of jfabric");
        } else if (stranger.length == Greeting.BYTES) {
            judge(socket, greeting.read(stranger.bytes.clone(), stranger.challenge));
        } else if (count == 0) {
            turnAway(socket, Frames.TRY_AGAIN);
        }
    }

    private void judge(Network.Socket socket, Greeting.@Nullable Caller caller) {
        if (caller == null) {
            turnAway(socket, Frames.STRANGER);
            warn("turned away a connection that did not prove the secret or FI_EFA_AUTH_KEY");
        } else if (caller.session() == Greeting.INQUIRY) {
            turnAway(socket, Frames.PRESENT);
        } else {
            network.forget(socket);
            arrivals.add(new Accepted(socket, caller));
            strangers.remove(socket);
            unadmitted++;
            hasArrivals = true;
            wake.run();
        }
    }

    private void turnAway(Network.Socket socket, int reason) {
        network.forget(socket);
        buffer.set(JAVA_LONG_UNALIGNED, 0, Frames.header(Frames.REJECT, reason, 0));
        socket.send(buffer, 0, Frames.HEADER, false);
        socket.close();
        strangers.remove(socket);
    }

    synchronized void warn(String message) {
        if (Long.bitCount(++warnings) == 1) {
            LOG.log(Level.WARNING, self + " " + message + " (" + warnings + " so far)");
        }
    }

    private void startRounds() {
        if (!inRounds) {
            network.after(ROUND, this::round);
            inRounds = true;
        }
    }

    private synchronized void round() {
        inRounds = false;
        if (closed) {
            return;
        }
        if (!strangers.isEmpty() || !listening) {
            startRounds();
        }
        List.copyOf(strangers.keySet()).forEach(this::hear);
        long allowed = (strangers.size() < MAX_STRANGERS ? GREETING_TIME : CROWDED_GREETING_TIME).toNanos();
        long now = network.nanoTime();
        strangers.entrySet().stream()
                .filter(entry -> now - entry.getValue().since > allowed)
                .map(Map.Entry::getKey)
                .toList()
                .forEach(socket -> turnAway(socket, Frames.TRY_AGAIN));
        try {
            listen();
        } catch (OsException e) {
            warn(Failure.ofSystem("accept a peer", e.errno(), e.getMessage()).message());
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        network.forget(listener);
        listener.close();
        strangers.keySet().forEach(socket -> {
            network.forget(socket);
            socket.close();
        });
        strangers.clear();
        arrivals.forEach(arrival -> arrival.socket().close());
    }
}
