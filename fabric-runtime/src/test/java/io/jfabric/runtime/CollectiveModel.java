package io.jfabric.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Datatype;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One rank's part in every collective, with what a sequential program says that it gets. All ranks draw the same random numbers. */
final class CollectiveModel {
    private static final long UNTOUCHED = -7;

    /** Composes the functions a x + b, which is associative and not commutative. */
    private static final Reducer COMPOSE = Reducer.of(Datatype.INT64, 2, (_, earlier, later, count) -> {
        for (long i = 0; i < count; i += 2) {
            long factor = later.getAtIndex(JAVA_LONG, i);
            earlier.setAtIndex(JAVA_LONG, i, earlier.getAtIndex(JAVA_LONG, i) * factor);
            earlier.setAtIndex(
                    JAVA_LONG,
                    i + 1,
                    earlier.getAtIndex(JAVA_LONG, i + 1) * factor + later.getAtIndex(JAVA_LONG, i + 1));
        }
    });

    private static final List<Reducer> REDUCERS =
            List.of(Reduction.SUM, Reduction.SUM, COMPOSE, Reducer.MIN_WITH_LOCATION);

    /** Some values, which may have a gap after each. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Buffer(long[] array, int stride, Values values) {
        void check(String call, long[] expected) {
            assertThat(Arrays.mismatch(array, spread(expected, stride)))
                    .as(call)
                    .isEqualTo(-1);
        }
    }

    private final Communicator ranks;
    private final int rank;
    private final int size;
    private final Random shared;
    private final Random own;
    private final Deque<Runnable> checks = new ArrayDeque<>();
    private final boolean blocks;
    private int root;
    private int count;
    private Reducer reducer;

    CollectiveModel(Communicator ranks, long seed) {
        this.ranks = ranks;
        rank = ranks.rank();
        size = ranks.size();
        shared = new Random(seed);
        own = new Random(seed + 1 + rank);
        blocks = shared.nextBoolean();
    }

    /** Non-blocking calls are all started, and then awaited from the last to the first. */
    void run() {
        List<Runnable> calls = List.of(
                this::barrier,
                this::broadcast,
                this::reduce,
                this::allreduce,
                this::scan,
                this::exclusiveScan,
                this::reduceScatter,
                this::reduceScatterv,
                this::gather,
                this::gatherv,
                this::scatter,
                this::scatterv,
                this::allgather,
                this::allgatherv,
                this::allToAll,
                this::allToAllv);
        for (Runnable call : calls) {
            root = shared.nextInt(size);
            count = 2
                    * List.of(0, 1, 1 + shared.nextInt(40), 1 + shared.nextInt(2500))
                            .get(shared.nextInt(4));
            reducer = REDUCERS.get(shared.nextInt(REDUCERS.size()));
            call.run();
        }
        checks.forEach(Runnable::run);
    }

    private static long[] input(int rank, int length) {
        return LongStream.range(0, length)
                .map(i -> (i * 31 + rank * 1009L + 5) * (i + rank + 3) % (i % 2 == 0 ? 5 : 100_003) * 2 + 1)
                .toArray();
    }

    private static long[] untouched(int length) {
        return LongStream.generate(() -> UNTOUCHED).limit(length).toArray();
    }

    private static long[] spread(long[] content, int stride) {
        long[] array = untouched(content.length * stride + 2);
        IntStream.range(0, content.length).forEach(i -> array[1 + i * stride] = content[i]);
        return array;
    }

    private Buffer buffer(long[] content) {
        int stride = own.nextInt(4) == 0 ? 2 : 1;
        long[] array = spread(content, stride);
        return new Buffer(array, stride, Values.of(array).strided(1, content.length, 1, stride));
    }

    private long[] joined(IntFunction<long[]> parts) {
        return IntStream.range(0, size)
                .mapToObj(parts)
                .flatMapToLong(LongStream::of)
                .toArray();
    }

    private static long[] cut(long[] whole, int[] counts, int part) {
        int start = IntStream.of(counts).limit(part).sum();
        return Arrays.copyOfRange(whole, start, start + counts[part]);
    }

    private int[] even() {
        return IntStream.range(0, size).map(_ -> count).toArray();
    }

    private int[] uneven() {
        return IntStream.range(0, size)
                .map(_ -> shared.nextInt(3) == 0 ? 0 : 2 * shared.nextInt(count / 2 + 1))
                .toArray();
    }

    /** Combines the inputs of the first ranks, one by one. */
    private long[] folded(int first, int length) {
        long[] sum = input(0, length);
        for (int other = 1; other < first; other++) {
            long[] next = input(other, length);
            for (int i = 0; i < length; i += 2) {
                if (reducer.equals(COMPOSE)) {
                    sum[i] *= next[i];
                    sum[i + 1] = sum[i + 1] * next[i] + next[i + 1];
                } else if (reducer.equals(Reduction.SUM)) {
                    sum[i] += next[i];
                    sum[i + 1] += next[i + 1];
                } else if (Arrays.compare(next, i, i + 2, sum, i, i + 2) < 0) {
                    System.arraycopy(next, i, sum, i, 2);
                }
            }
        }
        return sum;
    }

    /** Makes a call from some input into a target, which may be the source if that is allowed. With nothing expected, it must stay as it was. */
    private void call(
            String name,
            long[] input,
            int length,
            long[] expected,
            boolean mayShare,
            BiConsumer<Values, Values> blocking,
            BiFunction<Values, Values, PendingRequest> starting) {
        boolean inPlace = mayShare && own.nextBoolean();
        long[] before = inPlace ? input : untouched(length);
        Buffer source = buffer(input);
        Buffer target = inPlace ? source : buffer(before);
        String what = name + " of " + count + " on " + ranks + ", root " + root + ", " + reducer
                + (blocks ? "" : ", started");
        checks.push(() -> {
            target.check(what, expected == null ? before : expected);
            source.check(what, inPlace && expected != null ? expected : input);
        });
        if (blocks) {
            blocking.accept(source.values, target.values);
        } else {
            checks.push(starting.apply(source.values, target.values)::await);
        }
    }

    private void barrier() {
        call("barrier", new long[0], 0, null, false, (_, _) -> ranks.barrier(), (_, _) -> ranks.startBarrier());
    }

    private void broadcast() {
        call(
                "broadcast",
                input(root, count),
                count,
                rank == root ? null : input(root, count),
                false,
                (s, t) -> ranks.broadcast(rank == root ? s : t, root),
                (s, t) -> ranks.startBroadcast(rank == root ? s : t, root));
    }

    private void reduce() {
        call(
                "reduce",
                input(rank, count),
                count,
                rank == root ? folded(size, count) : null,
                true,
                (s, t) -> ranks.reduce(s, t, reducer, root),
                (s, t) -> ranks.startReduce(s, t, reducer, root));
    }

    private void allreduce() {
        call(
                "allreduce",
                input(rank, count),
                count,
                folded(size, count),
                true,
                (s, t) -> ranks.allreduce(s, t, reducer),
                (s, t) -> ranks.startAllreduce(s, t, reducer));
    }

    private void scan() {
        call(
                "scan",
                input(rank, count),
                count,
                folded(rank + 1, count),
                true,
                (s, t) -> ranks.scan(s, t, reducer),
                (s, t) -> ranks.startScan(s, t, reducer));
    }

    private void exclusiveScan() {
        call(
                "exclusiveScan",
                input(rank, count),
                count,
                rank == 0 ? null : folded(rank, count),
                true,
                (s, t) -> ranks.exclusiveScan(s, t, reducer),
                (s, t) -> ranks.startExclusiveScan(s, t, reducer));
    }

    private void reduceScatter() {
        call(
                "reduceScatter",
                input(rank, count * size),
                count,
                cut(folded(size, count * size), even(), rank),
                false,
                (s, t) -> ranks.reduceScatter(s, t, reducer),
                (s, t) -> ranks.startReduceScatter(s, t, reducer));
    }

    private void reduceScatterv() {
        int[] counts = uneven();
        int all = IntStream.of(counts).sum();
        call(
                "reduceScatterv",
                input(rank, all),
                counts[rank],
                cut(folded(size, all), counts, rank),
                false,
                (s, t) -> ranks.reduceScatterv(Parts.of(s, counts), t, reducer),
                (s, t) -> ranks.startReduceScatterv(Parts.of(s, counts), t, reducer));
    }

    private void gather() {
        call(
                "gather",
                input(rank, count),
                count * size,
                rank == root ? joined(other -> input(other, count)) : null,
                false,
                (s, t) -> ranks.gather(s, t, root),
                (s, t) -> ranks.startGather(s, t, root));
    }

    private void gatherv() {
        int[] counts = uneven();
        long[] all = joined(other -> input(other, counts[other]));
        call(
                "gatherv",
                input(rank, counts[rank]),
                all.length,
                rank == root ? all : null,
                false,
                (s, t) -> ranks.gatherv(s, Parts.of(t, counts), root),
                (s, t) -> ranks.startGatherv(s, Parts.of(t, counts), root));
    }

    private void scatter() {
        call(
                "scatter",
                input(rank, count * size),
                count,
                cut(input(root, count * size), even(), rank),
                false,
                (s, t) -> ranks.scatter(s, t, root),
                (s, t) -> ranks.startScatter(s, t, root));
    }

    private void scatterv() {
        int[] counts = uneven();
        int all = IntStream.of(counts).sum();
        call(
                "scatterv",
                input(rank, all),
                counts[rank],
                cut(input(root, all), counts, rank),
                false,
                (s, t) -> ranks.scatterv(Parts.of(s, counts), t, root),
                (s, t) -> ranks.startScatterv(Parts.of(s, counts), t, root));
    }

    private void allgather() {
        call(
                "allgather",
                input(rank, count),
                count * size,
                joined(other -> input(other, count)),
                false,
                (s, t) -> ranks.allgather(s, t),
                (s, t) -> ranks.startAllgather(s, t));
    }

    private void allgatherv() {
        int[] counts = uneven();
        int[] backwards = IntStream.range(0, size)
                .map(other -> IntStream.of(counts).skip(other + 1).sum())
                .toArray();
        long[] all = joined(place -> input(size - 1 - place, counts[size - 1 - place]));
        call(
                "allgatherv",
                input(rank, counts[rank]),
                all.length,
                all,
                false,
                (s, t) -> ranks.allgatherv(s, Parts.of(t, counts, backwards)),
                (s, t) -> ranks.startAllgatherv(s, Parts.of(t, counts, backwards)));
    }

    private void allToAll() {
        call(
                "allToAll",
                input(rank, count * size),
                count * size,
                joined(other -> cut(input(other, count * size), even(), rank)),
                true,
                (s, t) -> ranks.allToAll(s, t),
                (s, t) -> ranks.startAllToAll(s, t));
    }

    private void allToAllv() {
        int[][] sent = IntStream.range(0, size).mapToObj(_ -> uneven()).toArray(int[][]::new);
        int[] got = Stream.of(sent).mapToInt(counts -> counts[rank]).toArray();
        IntFunction<long[]> inputs =
                other -> input(other, IntStream.of(sent[other]).sum());
        long[] all = joined(other -> cut(inputs.apply(other), sent[other], rank));
        call(
                "allToAllv",
                inputs.apply(rank),
                all.length,
                all,
                false,
                (s, t) -> ranks.allToAllv(Parts.of(s, sent[rank]), Parts.of(t, got)),
                (s, t) -> ranks.startAllToAllv(Parts.of(s, sent[rank]), Parts.of(t, got)));
    }
}
