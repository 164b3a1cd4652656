package io.jfabric.verbs.card;

import io.jfabric.Address;
import io.jfabric.os.OsException;
import io.jfabric.os.SocketLoop;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;

/** The notices that wait for the domain's thread, which sends them without holding the switchboard's monitor. */
final class Outbox {
    /** The longest that closing spends on its last notices. */
    private static final long FAREWELL_NANOS = 2_000_000_000;

    private record Letter(Address to, Notice notice) {}

    private final Queue<Letter> letters = new ConcurrentLinkedQueue<>();
    private final Datagrams datagrams;
    private final BiConsumer<Address, OsException> onDeadEnd;
    private final Runnable trigger;

    Outbox(SocketLoop loop, Datagrams datagrams, BiConsumer<Address, OsException> onDeadEnd) {
        this.datagrams = datagrams;
        this.onDeadEnd = onDeadEnd;
        trigger = loop.timer(Duration.ZERO, () -> sendFor(Long.MAX_VALUE));
    }

    void add(Address to, Notice notice) {
        letters.add(new Letter(to, notice));
        trigger.run();
    }

    /** Sends what waits on the calling thread, for a bounded time. */
    void flush() {
        sendFor(FAREWELL_NANOS);
    }

    private synchronized void sendFor(long nanos) {
        long start = System.nanoTime();
        for (Letter letter; System.nanoTime() - start < nanos && (letter = letters.poll()) != null; ) {
            Address to = letter.to();
            try {
                datagrams.send(VerbsAddress.of(to), letter.notice().sealFor(to));
            } catch (OsException e) {
                letters.removeIf(other -> other.to().equals(to)); // each would take as long
                onDeadEnd.accept(to, e);
            }
        }
    }
}
