package io.jfabric.fabtests;

import io.jfabric.CompletionHandler;
import io.jfabric.Memory;
import io.jfabric.fabtests.control.TestFailure;
import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.Job;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Values;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Traffic among all ranks of a job, in which every value is a function of its sender, its receiver and its place. */
final class JobChecks {
    /** One for each form of the collectives, and for the paths of messages below them. */
    private static final int[] COUNTS = {1, 600, 20_000};

    /** The most values that one rank holds for all others, which keeps a large job within a small heap. */
    private static final int MAX_TOTAL = 1 << 22;

    private final Job job;
    private final Communicator all;
    private final int rank;
    private final int size;
    private final int round;
    private int pending;
    private final CompletionHandler countDown = _ -> pending--;

    JobChecks(Job job, int round) {
        this.job = job;
        this.round = round;
        all = job.world();
        rank = job.rank();
        size = job.size();
    }

    void run(Consumer<String> passed) {
        check("ring", count -> exchange(count, 1, 1), passed);
        check("all-to-all", count -> exchange(count, 0, size - 1), passed);
        check("collectives", this::collectives, passed);
    }

    private void check(String what, IntConsumer traffic, Consumer<String> passed) {
        Arrays.stream(COUNTS)
                .map(count -> Math.clamp(MAX_TOTAL / size, 1, count))
                .forEach(traffic);
        passed.accept(what);
    }

    private long[] block(int from, int to, int count) {
        return new SplittableRandom(((long) round * size + from) * size + to)
                .longs(count)
                .toArray();
    }

    private long[] joined(IntFunction<long[]> blockOfRank) {
        return IntStream.range(0, size)
                .mapToObj(blockOfRank)
                .flatMapToLong(Arrays::stream)
                .toArray();
    }

    private long[] summed(int to, int count) {
        long[] sum = new long[count];
        for (int from = 0; from < size; from++) {
            long[] block = block(from, to, count);
            Arrays.setAll(sum, i -> sum[i] + block[i]);
        }
        return sum;
    }

    /** Sends to the ranks at some distances round the ring, and receives from those as far behind. */
    private void exchange(int count, int nearest, int farthest) {
        long bytes = (long) count * Long.BYTES;
        Map<Integer, long[]> received = new HashMap<>();
        for (int distance = nearest; distance <= farthest; distance++) {
            int to = (rank + distance) % size;
            int from = Math.floorMod(rank - distance, size);
            Memory source = Memory.wrap(block(rank, to, count));
            Memory target = Memory.wrap(received.computeIfAbsent(from, _ -> new long[count]));
            post(() -> job.endpoint().trySendTagged(job.peer(to), count, source, 0, bytes, 0));
            post(() -> job.endpoint().tryReceiveTagged(job.peer(from), count, target, 0, bytes, 0));
        }
        try {
            while (pending > 0) {
                job.completions().await(countDown, pending, Duration.ofMinutes(1));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TestFailure("interrupted");
        }
        received.forEach((from, values) -> expect("a message from rank " + from, values, block(from, rank, count)));
    }

    private void post(BooleanSupplier attempt) {
        pending++;
        while (!attempt.getAsBoolean()) {
            job.completions().poll(countDown, pending);
        }
    }

    private void collectives(int count) {
        int root = round % size;
        Values own = Values.of(block(rank, root, count));
        Values forEach = Values.of(joined(to -> block(rank, to, count)));
        long[] toRoot = joined(from -> block(from, root, count));
        long[] none = {};

        long[] data = block(rank, root, count);
        all.broadcast(Values.of(data), root);
        expect("broadcast", data, block(root, root, count));
        expect(
                "reduce",
                rank == root ? summed(root, count) : none,
                target -> all.reduce(own, target, Reduction.SUM, root));
        expect("allreduce", summed(root, count), target -> all.allreduce(own, target, Reduction.SUM));
        expect("gather", rank == root ? toRoot : none, target -> all.gather(own, target, root));
        expect("scatter", block(root, rank, count), target -> all.scatter(forEach, target, root));
        expect("allgather", toRoot, target -> all.allgather(own, target));
        expect("reduce-scatter", summed(rank, count), target -> all.reduceScatter(forEach, target, Reduction.SUM));
        expect("all-to-all", joined(from -> block(from, rank, count)), target -> all.allToAll(forEach, target));
    }

    private void expect(String what, long[] expected, Consumer<Values> collective) {
        long[] actual = new long[expected.length];
        collective.accept(Values.of(actual));
        expect(what, actual, expected);
    }

    private void expect(String what, long[] actual, long[] expected) {
        int wrong = Arrays.mismatch(actual, expected);
        if (wrong >= 0) {
            throw new TestFailure(job + ": value " + wrong + " of " + expected.length + " is wrong in " + what);
        }
    }
}
