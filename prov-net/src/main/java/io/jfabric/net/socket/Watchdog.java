package io.jfabric.net.socket;

import io.jfabric.net.builtin.Clock;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Ends the connections whose other host has long answered nothing. It runs on the domain's thread. */
final class Watchdog {
    private static final Duration ROUND = Duration.ofMillis(500);

    private final Set<SocketConnection> watched = new LinkedHashSet<>();
    private final Clock clock;
    private final Duration patience;
    private boolean inRounds;

    Watchdog(Clock clock, Duration patience) {
        this.clock = clock;
        this.patience = patience;
    }

    synchronized void watch(SocketConnection connection) {
        watched.add(connection);
        if (!inRounds) {
            clock.after(ROUND, this::round);
            inRounds = true;
        }
    }

    synchronized void forget(SocketConnection connection) {
        watched.remove(connection);
    }

    synchronized boolean watches(SocketConnection connection) {
        return watched.contains(connection);
    }

    synchronized List<SocketConnection> connections() {
        return List.copyOf(watched);
    }

    private synchronized void round() {
        for (SocketConnection connection : watched) {
            Wire wire = connection.wire;
            if (wire != null && wire.socket.isSilentFor(patience)) {
                connection.silent = true;
                wire.socket.shutDown();
            }
        }
        inRounds = !watched.isEmpty();
        if (inRounds) {
            clock.after(ROUND, this::round);
        }
    }
}
