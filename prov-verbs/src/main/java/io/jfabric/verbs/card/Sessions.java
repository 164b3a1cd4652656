package io.jfabric.verbs.card;

import io.jfabric.Address;
import io.jfabric.core.LinkedQueue;
import io.jfabric.spi.Failure;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/** An endpoint's sessions by their peers, under the switchboard's monitor. One that has ended stays until the engine has been told. */
final class Sessions {
    /** The closed endpoints that are remembered, so that a post to one fails at once. */
    private static final int MAX_GONE = 4096;

    /** A longer gap between two looks at the clock is this process's own pause, which is no peer's fault. */
    private static final long LONGEST_GAP_NANOS = 2_000_000_000;

    private final Map<Address, VerbsSession> latest = new HashMap<>();
    private final LinkedQueue<VerbsSession> ended = new LinkedQueue<>();
    private final SequencedSet<Address> gone = new LinkedHashSet<>();
    private long lastNumber;
    private long lookedAt = System.nanoTime();
    private long awake;

    /** Returns the nanoseconds for which this process has been running. */
    long now() {
        long before = lookedAt;
        lookedAt = System.nanoTime();
        awake += Math.min(lookedAt - before, LONGEST_GAP_NANOS);
        return awake;
    }

    @Nullable
    VerbsSession latestWith(Address peer) {
        return latest.get(peer);
    }

    /** Returns the oldest session with a peer that the engine may still know. */
    @Nullable
    VerbsSession oldestWith(Address peer) {
        VerbsSession oldest = null;
        for (VerbsSession known = latest.get(peer); known != null && !known.isForgotten; known = known.predecessor) {
            oldest = known;
        }
        return oldest;
    }

    VerbsSession begin(Address peer) {
        VerbsSession fresh = new VerbsSession(peer, ++lastNumber);
        fresh.heardAt = now();
        fresh.predecessor = latest.get(peer);
        latest.put(peer, fresh);
        return fresh;
    }

    List<VerbsSession> live() {
        return latest.values().stream()
                .filter(session -> session.failure == null)
                .toList();
    }

    void end(VerbsSession session, Failure failure) {
        session.failure = failure;
        ended.add(session);
    }

    /** Returns the sessions that have ended, oldest first. */
    Queue<VerbsSession> ended() {
        return ended;
    }

    void forget(VerbsSession over) {
        ended.remove(over);
        if (!latest.remove(over.address(), over)) {
            for (VerbsSession later = latest.get(over.address()); later != null; later = later.predecessor) {
                later.predecessor = over.equals(later.predecessor) ? null : later.predecessor;
            }
        }
    }

    boolean isEmpty() {
        return latest.isEmpty();
    }

    void markGone(Address peer) {
        if (gone.add(peer) && gone.size() > MAX_GONE) {
            gone.removeFirst();
        }
    }

    boolean hasGone(Address peer) {
        return gone.contains(peer);
    }
}
