package io.jfabric.verbs.card;

import io.jfabric.Address;
import io.jfabric.os.OsException;
import io.jfabric.os.SocketLoop;
import java.time.Duration;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.BiConsumer;

/**
 * The notices that wait for the domain's thread, which sends them without holding the switchboard's monitor. On RoCE, it takes a
 * second to find that a host does not answer. So that is found once for all its endpoints, and the thread then reads before it goes on.
 */
final class Outbox {
    /** The longest that closing spends on its last notices. */
    private static final long FAREWELL_NANOS = 2_000_000_000;

    private static final Duration RESPITE = Duration.ofMillis(5);

    private record Letter(Address to, VerbsAddress place, Notice notice) {}

    private final Deque<Letter> letters = new ConcurrentLinkedDeque<>();
    private final Datagrams datagrams;
    private final BiConsumer<Address, OsException> onDeadEnd;
    private final Runnable sendSoon;
    private final Runnable resume;

    /** Only the domain's thread uses this. */
    private boolean isResting;

    Outbox(SocketLoop loop, Datagrams datagrams, BiConsumer<Address, OsException> onDeadEnd) {
        this.datagrams = datagrams;
        this.onDeadEnd = onDeadEnd;
        sendSoon = loop.timer(Duration.ZERO, this::sendAll);
        resume = loop.timer(RESPITE, () -> {
            isResting = false;
            sendAll();
        });
    }

    /** An answer goes first, since its host has just been heard. */
    void add(Address to, Notice notice) {
        Letter letter = new Letter(to, VerbsAddress.of(to), notice);
        if (notice.kind() == Notice.Kind.ACCEPT || notice.kind() == Notice.Kind.PONG) {
            letters.addFirst(letter);
        } else {
            letters.addLast(letter);
        }
        sendSoon.run();
    }

    private void sendAll() {
        while (!isResting && !letters.isEmpty()) {
            if (!trySendFirst()) {
                isResting = true;
                resume.run();
            }
        }
    }

    /** Sends what waits on the calling thread, for a bounded time. */
    void flush() {
        for (long start = System.nanoTime(); !isDone() && System.nanoTime() - start < FAREWELL_NANOS; ) {
            boolean _ = trySendFirst();
        }
    }

    /** Waits for the notice that another thread is sending. */
    private synchronized boolean isDone() {
        return letters.isEmpty();
    }

    private synchronized boolean trySendFirst() {
        Letter letter = letters.poll();
        if (letter == null) {
            return true;
        }
        try {
            datagrams.send(letter.place(), letter.notice().sealFor(letter.to()));
            return true;
        } catch (OsException e) {
            Set<Address> there = new HashSet<>(Set.of(letter.to()));
            letters.stream()
                    .filter(other -> other.place().gid().equals(letter.place().gid()))
                    .forEach(other -> there.add(other.to()));
            letters.removeIf(other -> there.contains(other.to()));
            there.forEach(peer -> onDeadEnd.accept(peer, e));
            return false;
        }
    }
}
