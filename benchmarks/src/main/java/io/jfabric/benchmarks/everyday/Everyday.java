package io.jfabric.benchmarks.everyday;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jfabric.Peer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** Has a JVM for each variant take turns, and compares each with the plain one within every round. */
final class Everyday {
    private static final int ROUNDS = 31;
    private static final int WAKES = 1000;

    private Everyday() {}

    static void main() throws IOException, InterruptedException {
        Map<Variant, Process> jvms = new EnumMap<>(Variant.class);
        try {
            for (Variant variant : Variant.values()) {
                jvms.put(
                        variant,
                        new ProcessBuilder(
                                        Path.of(System.getProperty("java.home"), "bin", "java")
                                                .toString(),
                                        "--enable-native-access=ALL-UNNAMED",
                                        "-cp",
                                        System.getProperty("java.class.path"),
                                        Contestant.class.getName(),
                                        variant.name())
                                .redirectError(ProcessBuilder.Redirect.INHERIT)
                                .start());
            }
            for (Contestant.Work work : Contestant.Work.values()) {
                compare(work, jvms);
            }
        } finally {
            jvms.values().forEach(Process::destroyForcibly);
        }
        timeWakes();
    }

    private static void compare(Contestant.Work work, Map<Variant, Process> jvms) throws IOException {
        Map<Variant, List<Double>> ratios = new EnumMap<>(Variant.class);
        List<Double> plain = new ArrayList<>();
        for (int round = -ROUNDS; round < ROUNDS; round++) { // the first half warms up
            for (var jvm : jvms.entrySet()) {
                boolean ages = round == -ROUNDS / 2 && jvm.getKey() == Variant.SEASONED;
                jvm.getValue()
                        .outputWriter()
                        .append(ages ? "\n" : "")
                        .append(work + "\n")
                        .flush();
                double micros = Double.parseDouble(jvm.getValue().inputReader().readLine());
                if (round >= 0 && jvm.getKey() == Variant.PLAIN) {
                    plain.add(micros);
                } else if (round >= 0) {
                    ratios.computeIfAbsent(jvm.getKey(), _ -> new ArrayList<>()).add(micros / plain.getLast());
                }
            }
        }
        IO.print(String.format(Locale.ROOT, "%-8s %8.3f us; times that:", work, percentile(plain, 0.5)));
        ratios.forEach(
                (variant, all) -> IO.print(String.format(Locale.ROOT, " %s %.2f", variant, percentile(all, 0.5))));
        IO.println();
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
        IO.println(String.format(
                Locale.ROOT,
                "waking a sleeper: median %.0f us, p99 %.0f us",
                percentile(warm, 0.5),
                percentile(warm, 0.99)));
    }

    private static double percentile(List<Double> values, double rank) {
        return values.stream().sorted().toList().get((int) (rank * values.size()));
    }
}
