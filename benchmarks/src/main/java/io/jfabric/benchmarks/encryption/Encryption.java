package io.jfabric.benchmarks.encryption;

import io.jfabric.Hints;
import io.jfabric.benchmarks.everyday.Side;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.ToDoubleFunction;

/**
 * Times encrypted TCP beside clear TCP and beside the JDK's {@code SSLSocket}, on loopback. Each contestant is two
 * threads of this JVM. They take turns, and are compared within each round.
 */
final class Encryption {
    private static final int ROUNDS = 41;
    private static final int MEBIBYTE = 1 << 20;
    private static final int ROUND_TRIPS = 4000;
    private static final int MESSAGES = 64;

    /** Both halves of some work. */
    private interface Work {
        void run(boolean first) throws IOException;
    }

    /** What one turn has taken, for each message. */
    private record Cost(double micros, double garbage) {}

    private static final ExecutorService SECOND =
            Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().factory());

    private Encryption() {}

    static void main() throws Exception {
        compare("8 B round trip", ROUND_TRIPS, "clear", pingPong("off"), pingPong("on"));
        TlsPair tls = new TlsPair(MEBIBYTE);
        for (boolean arrays : List.of(false, true)) {
            Side[] sides = sides("on", arrays);
            compare(
                    "1 MiB stream, " + (arrays ? "arrays" : "native"),
                    MESSAGES,
                    "SSLSocket " + tls.cipherSuite(),
                    first -> tls.stream(first, MESSAGES),
                    first -> sides[first ? 0 : 1].stream(first, MEBIBYTE, MESSAGES));
        }
    }

    private static Work pingPong(String encryption) {
        Side[] sides = sides(encryption, false);
        return first -> sides[first ? 0 : 1].pingPong(first, Long.BYTES, ROUND_TRIPS);
    }

    private static Side[] sides(String encryption, boolean arrays) {
        Hints hints = Hints.rdm().provider("tcp").domain("lo").set("FI_EFA_SOFT_ENCRYPT", encryption);
        Side[] sides = {new Side(hints, arrays), new Side(hints, arrays)};
        sides[0].meet(sides[1]);
        sides[1].meet(sides[0]);
        return sides;
    }

    private static void compare(String what, int count, String rivalsName, Work rival, Work encrypted)
            throws Exception {
        List<Cost[]> rounds = new ArrayList<>();
        for (int round = -ROUNDS; round < ROUNDS; round++) { // the first half warms up
            Cost[] costs = {time(rival, count), time(encrypted, count)};
            if (round >= 0) {
                rounds.add(costs);
            }
        }
        IO.println(String.format(
                Locale.ROOT,
                "%s: encrypted %.1f us and %.0f B of garbage; %s %.1f us and %.0f B; ratio of the times %.2f",
                what,
                median(rounds, costs -> costs[1].micros()),
                median(rounds, costs -> costs[1].garbage()),
                rivalsName,
                median(rounds, costs -> costs[0].micros()),
                median(rounds, costs -> costs[0].garbage()),
                median(rounds, costs -> costs[1].micros() / costs[0].micros())));
    }

    private static Cost time(Work work, int count) throws Exception {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long allocated = threads.getTotalThreadAllocatedBytes();
        long start = System.nanoTime();
        Future<?> theirs = SECOND.submit(() -> {
            work.run(false);
            return true;
        });
        work.run(true);
        theirs.get();
        return new Cost(
                (System.nanoTime() - start) / 1e3 / count,
                (double) (threads.getTotalThreadAllocatedBytes() - allocated) / count);
    }

    private static double median(List<Cost[]> rounds, ToDoubleFunction<Cost[]> figure) {
        return rounds.stream().mapToDouble(figure).sorted().toArray()[rounds.size() / 2];
    }
}
