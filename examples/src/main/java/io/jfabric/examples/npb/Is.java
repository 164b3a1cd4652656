package io.jfabric.examples.npb;

import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.Parts;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Values;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Sorts integer keys: the ranks agree on a range of keys for each, exchange their keys, and sort by counting. */
public final class Is {
    private static final int ITERATIONS = 10;
    private static final int BUCKETS = 1024;

    /** A key whose place in the sorted order is published. That place moves by one with each iteration. */
    private record Probe(int index, int place, int drift) {}

    private record Size(int keys, int limit, List<Probe> probes) {}

    private enum Name {
        S,
        W,
        A,
        B
    }

    private final Communicator world;
    private final Size size;
    private final int first;
    private final int[] keys;

    private Is(Communicator world, Size size) {
        this.world = world;
        this.size = size;
        Bands bands = new Bands(size.keys, world.size());
        first = bands.start(world.rank());
        keys = new int[bands.length(world.rank())];
        Lcg random = new Lcg(4L * first);
        for (int i = 0; i < keys.length; i++) {
            keys[i] = (int) (size.limit / 4.0 * (random.next() + random.next() + random.next() + random.next()));
        }
    }

    public static void main(String[] arguments) {
        Kernel.run("IS", Name.class, arguments, (world, name) -> new Is(world, sizeOf(name)).run());
    }

    private static Size sizeOf(Name name) {
        return switch (name) {
            case S ->
                new Size(
                        1 << 16,
                        1 << 11,
                        List.of(
                                new Probe(48_427, 0, 1),
                                new Probe(17_148, 18, 1),
                                new Probe(23_627, 346, 1),
                                new Probe(62_548, 64_917, -1),
                                new Probe(4_431, 65_463, -1)));
            case W ->
                new Size(
                        1 << 20,
                        1 << 16,
                        List.of(
                                new Probe(357_773, 1_247, 1),
                                new Probe(934_767, 11_696, 1),
                                new Probe(875_723, 1_039_987, -1),
                                new Probe(898_999, 1_043_896, -1),
                                new Probe(404_505, 1_048_018, -1)));
            case A ->
                new Size(
                        1 << 23,
                        1 << 19,
                        List.of(
                                new Probe(2_112_377, 103, 1),
                                new Probe(662_041, 17_522, 1),
                                new Probe(5_336_171, 123_927, 1),
                                new Probe(3_642_833, 8_288_933, -1),
                                new Probe(4_250_760, 8_388_265, -1)));
            case B ->
                new Size(
                        1 << 25,
                        1 << 21,
                        List.of(
                                new Probe(41_869, 33_422_937, -1),
                                new Probe(812_306, 10_244, 1),
                                new Probe(5_102_857, 59_149, 1),
                                new Probe(18_232_239, 33_135_281, -1),
                                new Probe(26_860_214, 99, 1)));
        };
    }

    private boolean run() {
        boolean right = true;
        for (int iteration = 1; iteration <= ITERATIONS; iteration++) {
            set(iteration, iteration);
            set(iteration + ITERATIONS, size.limit - iteration);
            int[] sorted = sortByCounting(exchange());
            right &= isInOrder(sorted);
            for (Probe probe : size.probes) {
                right &= placeOf(probe.index, sorted) == probe.place + probe.drift * iteration;
            }
        }
        return world.allreduce(right ? 0 : 1, Reduction.MAX) == 0;
    }

    private boolean owns(int index) {
        return index >= first && index < first + keys.length;
    }

    private void set(int index, int key) {
        if (owns(index)) {
            keys[index - first] = key;
        }
    }

    /** Sends each key to the rank of its bucket, and returns those that have come here. */
    private int[] exchange() {
        int shift = Integer.numberOfTrailingZeros(size.limit / BUCKETS);
        int[] own = new int[BUCKETS];
        for (int key : keys) {
            own[key >> shift]++;
        }
        int[] all = new int[BUCKETS];
        world.allreduce(Values.of(own), Values.of(all), Reduction.SUM);

        int[] sendCounts = new int[world.size()];
        int[] next = new int[BUCKETS];
        long before = 0;
        for (int bucket = 0, filled = 0; bucket < BUCKETS; filled += own[bucket], before += all[bucket], bucket++) {
            sendCounts[(int) (before * world.size() / (size.keys + 1))] += own[bucket];
            next[bucket] = filled;
        }
        int[] outgoing = new int[keys.length];
        for (int key : keys) {
            outgoing[next[key >> shift]++] = key;
        }

        int[] receiveCounts = new int[world.size()];
        world.allToAll(Values.of(sendCounts), Values.of(receiveCounts));
        int[] incoming = new int[IntStream.of(receiveCounts).sum()];
        world.allToAllv(Parts.of(Values.of(outgoing), sendCounts), Parts.of(Values.of(incoming), receiveCounts));
        return incoming;
    }

    private int[] sortByCounting(int[] unsorted) {
        int[] counts = new int[size.limit];
        for (int key : unsorted) {
            counts[key]++;
        }
        int[] sorted = new int[unsorted.length];
        for (int key = 0, filled = 0; key < counts.length; filled += counts[key], key++) {
            Arrays.fill(sorted, filled, filled + counts[key], key);
        }
        return sorted;
    }

    /** Tells whether no key is missing, and none of this rank's is less than one before it. */
    private boolean isInOrder(int[] sorted) {
        int[] greatestBefore = {0};
        world.exclusiveScan(
                Values.of(new int[] {IntStream.of(sorted).max().orElse(0)}), Values.of(greatestBefore), Reduction.MAX);
        return world.allreduce(sorted.length, Reduction.SUM) == size.keys
                && IntStream.range(0, sorted.length)
                        .allMatch(i -> sorted[i] >= (i == 0 ? greatestBefore[0] : sorted[i - 1]));
    }

    /** Returns the number of keys that are less than the one with an index. */
    private long placeOf(int index, int[] sorted) {
        long key = world.allreduce(owns(index) ? keys[index - first] : 0, Reduction.SUM);
        return world.allreduce(
                IntStream.of(sorted).takeWhile(other -> other < key).count(), Reduction.SUM);
    }
}
