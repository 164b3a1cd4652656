package io.jfabric.benchmarks.everyday;

import static io.jfabric.benchmarks.Turns.report;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jfabric.Peer;
import io.jfabric.benchmarks.Turns;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;

/** Has a JVM for each variant take turns, and compares each with the plain one within every round. */
final class Everyday {
    private static final int ROUNDS = 31;
    private static final int WAKES = 1000;

    private Everyday() {}

    static void main() throws Exception {
        List<Variant> variants = List.of(Variant.values());
        List<Process> jvms = new ArrayList<>();
        for (Variant variant : variants) {
            jvms.add(Turns.launch(Contestant.class, variant.name()));
        }
        for (Contestant.Work work : Contestant.Work.values()) {
            List<Callable<Double>> contestants = jvms.stream()
                    .<Callable<Double>>map(jvm -> () -> Turns.ask(jvm, work))
                    .toList();
            var _ = Turns.take(ROUNDS / 2, 0, contestants);
            jvms.get(variants.indexOf(Variant.SEASONED)).outputWriter().append("\n"); // which ages it
            Turns turns = Turns.take(ROUNDS / 2, ROUNDS, contestants);
            report("%-8s %8.3f us; times that:", work, turns.median(0));
            for (int i = 1; i < variants.size(); i++) {
                report("  %s %.2f", variants.get(i), turns.ratio(i, 0, 0.5));
            }
        }
        jvms.forEach(Process::destroyForcibly);
        timeWakes();
    }

    /** Times messages to a thread that has had time to fall asleep. */
    private static void timeWakes() throws InterruptedException {
        Side sleeper = new Side(Variant.PLAIN);
        Side waker = new Side(Variant.PLAIN);
        Peer peer = waker.meet(sleeper);
        Thread.ofPlatform().daemon().start(() -> {
            for (int i = 0; i < 2 * WAKES; i++) {
                LockSupport.parkNanos(1_000_000);
                waker.out.segment().set(JAVA_LONG, 0, System.nanoTime());
                while (!waker.endpoint.tryInject(peer, waker.out, 0, Long.BYTES)) {}
            }
        });
        List<Double> micros = new ArrayList<>();
        while (micros.size() < 2 * WAKES) {
            while (!sleeper.endpoint.tryReceive(sleeper.in, 0, Long.BYTES, 0)) {}
            sleeper.queue.await(
                    _ -> micros.add((System.nanoTime() - sleeper.in.segment().get(JAVA_LONG, 0)) / 1e3),
                    1,
                    Duration.ofMinutes(1));
        }
        List<Double> warm = micros.subList(WAKES, 2 * WAKES);
        report("waking a sleeper: median %.0f us, p99 %.0f us", Turns.quantile(warm, 0.5), Turns.quantile(warm, 0.99));
    }
}
