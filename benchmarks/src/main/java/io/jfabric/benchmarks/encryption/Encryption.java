package io.jfabric.benchmarks.encryption;

import static io.jfabric.benchmarks.Turns.report;

import io.jfabric.Hints;
import io.jfabric.benchmarks.Turns;
import io.jfabric.benchmarks.everyday.Side;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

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
        List<Double> rivalsGarbage = new ArrayList<>();
        List<Double> garbage = new ArrayList<>();
        Turns turns = Turns.take(
                ROUNDS,
                ROUNDS,
                List.<Callable<Double>>of(
                        () -> time(rival, count, rivalsGarbage), () -> time(encrypted, count, garbage)));
        report(
                "%s: encrypted %.1f us and %.0f B of garbage; %s %.1f us and %.0f B; ratio of the times %.2f",
                what,
                turns.median(1),
                garbage.getLast(),
                rivalsName,
                turns.median(0),
                rivalsGarbage.getLast(),
                turns.ratio(1, 0, 0.5));
    }

    /** Returns the microseconds of a message, and adds its garbage to a list. */
    private static double time(Work work, int count, List<Double> garbage) throws Exception {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long allocated = threads.getTotalThreadAllocatedBytes();
        long start = System.nanoTime();
        Future<?> theirs = SECOND.submit(() -> {
            work.run(false);
            return true;
        });
        work.run(true);
        theirs.get();
        double micros = (System.nanoTime() - start) / 1e3 / count;
        garbage.add((double) (threads.getTotalThreadAllocatedBytes() - allocated) / count);
        return micros;
    }
}
