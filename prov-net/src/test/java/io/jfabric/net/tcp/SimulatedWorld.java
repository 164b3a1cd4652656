package io.jfabric.net.tcp;

import java.net.InetSocketAddress;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;

/** Time and the wire between simulated hosts. One thread runs it, and a seed decides all that it does. */
final class SimulatedWorld {
    static final long MILLI = 1_000_000;
    static final long SECOND = 1000 * MILLI;

    private record Event(long due, long number, Runnable action) {}

    final Random random;
    final Map<InetSocketAddress, SimulatedSocket> listeners = new HashMap<>();
    final Set<SimulatedSocket> open = new LinkedHashSet<>();

    /** The most that a socket's receive buffer can be grown to, like {@code tcp_rmem}. */
    final int largestBuffer;

    /** The most bytes that cross the wire at once. */
    final int segment;

    /** What the programs of other hosts do while one sleeps. */
    Runnable meanwhile = () -> {};

    long now;
    private final long delay;
    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::due).thenComparingLong(Event::number));
    private long eventCount;
    private long downSince;
    private long downUntil;
    private int lastPort = 10_000;

    SimulatedWorld(Random random) {
        this.random = random;
        delay = (MILLI / 50) << random.nextInt(12);
        largestBuffer = 16 << 10 << random.nextInt(9);
        segment = 4 << 10 << random.nextInt(6);
    }

    void after(long nanos, Runnable action) {
        events.add(new Event(now + nanos, eventCount++, action));
    }

    /** Runs an action at the other end of the wire, after as many tries as an outage takes. */
    void cross(Runnable arrival) {
        after(delay + random.nextLong(delay), () -> {
            if (now < downUntil) {
                after(downUntil - now + random.nextLong(SECOND), () -> cross(arrival));
            } else {
                arrival.run();
            }
        });
    }

    void advance(long nanos) {
        long end = now + nanos;
        while (!events.isEmpty() && events.peek().due() <= end) {
            now = events.peek().due();
            events.remove().action().run();
        }
        now = end;
    }

    void breakFor(long nanos) {
        downSince = now < downUntil ? downSince : now;
        downUntil = Math.max(downUntil, now + nanos);
    }

    long downTime() {
        return now < downUntil ? now - downSince : 0;
    }

    /** Resets a connection at both ends, as a firewall may. */
    void resetOne() {
        List<SimulatedSocket> connected =
                open.stream().filter(socket -> socket.other != null).toList();
        if (!connected.isEmpty()) {
            SimulatedSocket socket = connected.get(random.nextInt(connected.size()));
            socket.reset();
            after(random.nextLong(random.nextBoolean() ? delay : 4 * SECOND), socket.other::reset);
        }
    }

    int newPort() {
        return ++lastPort;
    }

    long eventCount() {
        return eventCount;
    }
}
