package io.jfabric.benchmarks.scale;

import static io.jfabric.benchmarks.Turns.report;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Domain;
import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.Peer;
import io.jfabric.benchmarks.Turns;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Measures each cost that could grow with a job, at its usual size and at ten times that. */
final class Scale {
    private static final int ROUNDS = 21;
    private static final int STEPS = 100_000;
    private static final int LIGHT_MESSAGES = 100;
    private static final int DEATHS = 20;

    private Scale() {}

    static void main() throws Exception {
        for (int peers : new int[] {255, 2550}) {
            idlePeers(peers);
        }
        deaths(500_000);
        for (int peers : new int[] {100_000, 100_000, 1_000_000}) {
            addressVector(peers);
        }
        for (int depth : new int[] {100_000, 1_000_000}) {
            for (boolean posted : new boolean[] {true, false}) {
                for (int active : new int[] {10, depth}) {
                    try (Domain domain = PolledEndpoint.openShm()) {
                        compare(
                                "a match of any of " + active + " among " + depth + (posted ? " posted" : " unexpected")
                                        + ", and among 10",
                                STEPS,
                                matching(domain, depth, active, posted),
                                matching(domain, 10, 10, posted));
                    }
                }
            }
        }
        compare("a JVM that sends a message, and an empty one", 1, () -> launch(), () -> launch("empty"));
    }

    private static void idlePeers(int count) throws Exception {
        try (Domain domain = PolledEndpoint.openShm()) {
            long before = sharedKibibytes();
            PolledEndpoint hub = new PolledEndpoint(domain);
            for (int i = 0; i < count; i++) {
                pingPong(hub, new PolledEndpoint(domain), 256, LIGHT_MESSAGES).run();
            }
            report(
                    "shared memory with %d peers, both directions: %.1f MiB",
                    count, (sharedKibibytes() - before) / 1024.0);
            compare(
                    "a round trip beside " + count + " idle peers, and beside none",
                    STEPS,
                    pingPong(hub, new PolledEndpoint(domain), 8, STEPS),
                    pingPong(new PolledEndpoint(domain), new PolledEndpoint(domain), 8, STEPS));
        }
    }

    private static void deaths(int unrelated) throws Exception {
        try (Domain domain = PolledEndpoint.openShm()) {
            PolledEndpoint crowded = new PolledEndpoint(domain);
            LongStream.range(0, unrelated).forEach(crowded::post);
            PolledEndpoint empty = new PolledEndpoint(domain);
            compare(
                    "the life and death of a peer beside " + unrelated + " unrelated receives, and beside none",
                    DEATHS,
                    () -> IntStream.range(0, DEATHS).forEach(_ -> crowded.outlive(new PolledEndpoint(domain))),
                    () -> IntStream.range(0, DEATHS).forEach(_ -> empty.outlive(new PolledEndpoint(domain))));
        }
    }

    private static Runnable pingPong(PolledEndpoint one, PolledEndpoint other, int size, int count) {
        Peer there = one.meet(other);
        Peer back = other.meet(one);
        return () -> {
            for (int i = 0; i < count; i++) {
                one.deliver(there, other, size);
                other.deliver(back, one, size);
            }
        };
    }

    private static long sharedKibibytes() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/smaps_rollup")).stream()
                .filter(line -> line.startsWith("Pss_Shmem:"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                .sum();
    }

    private static void addressVector(int count) {
        try (Domain domain =
                Domain.open(Fabric.require(Hints.rdm().provider("efa").fabric("efa-soft")))) {
            AddressVector peers = domain.openAddressVector();
            Address own = domain.endpoint()
                    .bind(peers)
                    .bind(domain.openCompletionQueue(16))
                    .enable()
                    .address();
            long before = liveBytes();
            long start = System.nanoTime();
            for (int i = 1; i <= count; i++) {
                ByteBuffer identity = ByteBuffer.wrap(own.identity());
                identity.putInt(12, identity.getInt(12) + i); // other loopback hosts, which are never contacted
                peers.insert(Address.of(own.format(), identity.array(), own.route(), own.secret()));
            }
            long nanos = System.nanoTime() - start;
            report(
                    "an address vector of %d efa peers: %d ns and %d bytes a peer",
                    count, nanos / count, (liveBytes() - before) / peers.size());
        }
    }

    private static long liveBytes() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    /** Keeps one entry for each of so many tags. A step matches one of the active ones at random, and replaces it. */
    private static Runnable matching(Domain domain, int depth, int active, boolean posted) {
        PolledEndpoint sender = new PolledEndpoint(domain);
        PolledEndpoint receiver = new PolledEndpoint(domain);
        Peer peer = sender.meet(receiver);
        LongStream.range(0, depth).forEach(posted ? receiver::post : tag -> sender.inject(peer, receiver, tag, 8));
        SplittableRandom random = new SplittableRandom(1);
        return () -> {
            for (int i = 0; i < STEPS; i++) {
                long tag = random.nextInt(active) * (long) (depth / active);
                receiver.post(tag);
                sender.inject(peer, receiver, tag, 8);
                receiver.endpoint.progress();
                receiver.awaitFrom(sender);
            }
        };
    }

    private static void launch(String... arguments) {
        try {
            if (Turns.launch(FirstMessage.class, arguments).onExit().join().exitValue() != 0) {
                throw new IllegalStateException("the program has failed");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs two pieces of work in turns, and reports the medians of their times and of their ratio. */
    private static void compare(String what, int steps, Runnable large, Runnable small) throws Exception {
        Turns turns = Turns.take(
                steps == 1 ? 0 : ROUNDS,
                ROUNDS,
                List.<Callable<Double>>of(() -> time(large) / steps, () -> time(small) / steps));
        report("%s: %,.0f and %,.0f ns; ratio %.2f", what, turns.median(0), turns.median(1), turns.ratio(0, 1, 0.5));
    }

    private static double time(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (double) (System.nanoTime() - start);
    }
}
