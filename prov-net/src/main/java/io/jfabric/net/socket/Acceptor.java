package io.jfabric.net.socket;

import io.jfabric.Address;
import io.jfabric.core.Failures;
import io.jfabric.os.ByteSocket;
import io.jfabric.os.Heap;
import io.jfabric.os.Log;
import io.jfabric.os.OsException;
import io.jfabric.os.noise.Handshake;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Takes an endpoint's calls while it does not poll. This runs on the domain's thread, and under its own monitor. While it
 * lacks room, descriptors or memory, callers wait in the kernel's backlog.
 */
final class Acceptor implements AutoCloseable {
    /** A connection whose greeting was right. Without keys, its frames go in the clear. */
    record Accepted(ByteSocket socket, Greeting.Caller caller, Handshake.@Nullable Keys keys) {}

    /** The most connections that may wait for their greetings. */
    static final int MAX_STRANGERS = 256;

    /** The most that have greeted, and wait for the endpoint. */
    private static final int MAX_ARRIVALS = 1024;

    private static final Duration GREETING_TIME = Duration.ofSeconds(10);

    /** The time for a greeting while others wait for the place. */
    private static final Duration CROWDED_GREETING_TIME = Duration.ofSeconds(1);

    private static final Duration ROUND = Duration.ofMillis(100);
    private static final Log LOG = new Log("io.jfabric.net");

    private static final class Stranger {
        final long since;
        final GreetingSocket line;

        /** There are none until its opening has been answered. */
        Handshake.@Nullable Keys keys;

        Stranger(ByteSocket socket, long since) {
            this.since = since;
            line = new GreetingSocket(socket);
            line.expect(Greeting.OPENING_BYTES);
        }
    }

    private final Queue<Accepted> arrivals = new ArrayDeque<>(MAX_ARRIVALS + MAX_STRANGERS);
    private final Map<ByteSocket, Stranger> strangers = new LinkedHashMap<>();

    private final Network network;
    private final ByteSocket listener;
    private final Address self;
    private final Greeting greeting;
    private final Runnable wake;
    private volatile boolean hasArrivals;
    private int unadmitted;
    private long warnings;
    private boolean listening;
    private boolean inRounds;
    private boolean closed;

    Acceptor(Network network, ByteSocket listener, Address self, Greeting greeting, Runnable wake) {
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

    /**
     * Moves the arrivals to a list, and so every caller that may have sent a frame. Each keeps its place here until it
     * has been {@linkplain #admitted admitted}.
     */
    synchronized void drainTo(List<Accepted> list) {
        for (Accepted arrival; (arrival = arrivals.peek()) != null; arrivals.remove()) {
            list.add(arrival);
        }
        hasArrivals = false;
    }

    synchronized void admitted() {
        unadmitted--;
    }

    private synchronized void acceptAll() {
        try {
            for (int left = MAX_STRANGERS; left > 0 && !closed; left--) {
                if (!hasRoom()) {
                    pause();
                    return;
                }
                Heap.checkRoom();
                ByteSocket socket = listener.accept();
                if (socket == null) {
                    return;
                }
                meet(socket);
            }
        } catch (OsException e) {
            pause();
            warn(Failures.ofSystem("accept a peer", e).message());
        }
    }

    private void pause() {
        startRounds();
        network.forget(listener);
        listening = false;
    }

    private void meet(ByteSocket socket) {
        strangers.put(socket, new Stranger(socket, network.nanoTime()));
        startRounds(); // which also hear a socket that cannot be watched
        network.watch(socket, () -> hear(socket));
    }

    private synchronized void hear(ByteSocket socket) {
        Stranger stranger = strangers.get(socket);
        if (stranger == null) {
            return;
        }
        Heap.checkRoom();
        GreetingSocket line = stranger.line;
        try {
            boolean whole = line.receive();
            if (stranger.keys == null && Greeting.isOfOtherRelease(line.message, line.length)) {
                turnAway(line, Frames.OTHER_RELEASE);
                warn("turned away a peer that runs another release of jfabric");
            } else if (line.hasEnded) {
                turnAway(line, Frames.TRY_AGAIN);
            } else if (whole && !(stranger.keys == null ? answer(stranger) : judge(line, stranger.keys))) {
                turnAway(line, Frames.STRANGER);
                warn("turned away a connection that did not prove the secret or FI_EFA_AUTH_KEY");
            }
        } catch (OsException | OutOfMemoryError e) {
            if (strangers.containsKey(socket)) {
                turnAway(line, Frames.TRY_AGAIN); // a handshake cannot take a step twice
            }
        }
    }

    /** Answers an opening, if that was made with the key. It may still be a recording. */
    private boolean answer(Stranger stranger) {
        Greeting.Opened opened = greeting.readOpening(stranger.line.message);
        if (opened != null) {
            stranger.line.send(Frames.GREETING, 0, opened.handshake().write(new byte[0]));
            stranger.keys = opened.handshake().split();
            stranger.line.expect(opened.introductionBytes());
        }
        return opened != null;
    }

    /** Accepts a call, if its introduction is genuine. */
    private boolean judge(GreetingSocket line, Handshake.Keys keys) {
        byte[] introduction = keys.receiving().open(line.message);
        ByteSocket socket = line.socket;
        Greeting.Caller caller = introduction == null
                ? null
                : greeting.readIntroduction(introduction, ends -> network.reachOf(socket, ends));
        if (caller == null) {
            return false;
        }
        network.forget(socket);
        line.send(Frames.GREETING, 0, keys.sending().seal(Greeting.verdict(caller)));
        if (caller.session() == Greeting.INQUIRY) {
            socket.close();
        } else {
            socket.acknowledgeAtOnce(); // for which a caller that sends and closes waits
            arrivals.add(new Accepted(socket, caller, caller.encrypts() ? keys : null));
            unadmitted++;
            hasArrivals = true;
        }
        strangers.remove(socket);
        wake.run();
        return true;
    }

    private void turnAway(GreetingSocket line, int reason) {
        strangers.remove(line.socket);
        network.forget(line.socket);
        try (var _ = line.socket) {
            line.send(Frames.REJECT, reason, new byte[0]);
        }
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
        strangers.values().stream()
                .filter(stranger -> now - stranger.since > allowed)
                .toList()
                .forEach(stranger -> turnAway(stranger.line, Frames.TRY_AGAIN));
        try {
            listen();
        } catch (OsException e) {
            warn(Failures.ofSystem("accept a peer", e).message());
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
