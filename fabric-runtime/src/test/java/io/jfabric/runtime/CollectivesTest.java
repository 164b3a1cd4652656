package io.jfabric.runtime;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import io.jfabric.Datatype;
import io.jfabric.DeviceId;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.hmem.DeviceBuffer;
import io.jfabric.hmem.Hmem;
import io.jfabric.standin.Gpu;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.AfterContainer;
import org.junit.jupiter.api.Test;

/** Every collective, on any number of ranks, type and memory, against {@link Reference}. */
class CollectivesTest {
    private static final int GUARD = 8;
    private static final int[] SIZES = {1, 2, 3, 4, 5, 7, 8, 18};
    private static final Map<List<Object>, Ranks> JOBS = new HashMap<>();

    enum Kind {
        BROADCAST,
        REDUCE,
        ALLREDUCE,
        GATHER,
        SCATTER,
        ALLGATHER,
        REDUCE_SCATTER,
        ALL_TO_ALL
    }

    private record Case(
            Kind kind, int size, int root, int count, Datatype type, Reduction reduction, boolean inPlace, long seed) {
        byte[] source(int rank) {
            boolean whole = kind == Kind.SCATTER || kind == Kind.REDUCE_SCATTER || kind == Kind.ALL_TO_ALL;
            return Reference.random(seed + rank, type, whole ? count * size : count);
        }

        IntFunction<byte[]> expected() {
            List<byte[]> all = IntStream.range(0, size).mapToObj(this::source).toList();
            byte[] sum = Reference.reduce(all, type, reduction);
            return rank -> switch (kind) {
                case BROADCAST -> all.get(root);
                case REDUCE -> rank == root ? sum : new byte[0];
                case ALLREDUCE -> sum;
                case GATHER -> rank == root ? Reference.join(all) : new byte[0];
                case SCATTER -> Reference.block(all.get(root), rank, size);
                case ALLGATHER -> Reference.join(all);
                case REDUCE_SCATTER -> Reference.block(sum, rank, size);
                case ALL_TO_ALL ->
                    Reference.join(all.stream()
                            .map(whole -> Reference.block(whole, rank, size))
                            .toList());
            };
        }

        void call(Communicator all, Values source, Values target) {
            switch (kind) {
                case BROADCAST -> all.broadcast(source, root);
                case REDUCE -> all.reduce(source, target, reduction, root);
                case ALLREDUCE -> all.allreduce(source, target, reduction);
                case GATHER -> all.gather(source, target, root);
                case SCATTER -> all.scatter(source, target, root);
                case ALLGATHER -> all.allgather(source, target);
                case REDUCE_SCATTER -> all.reduceScatter(source, target, reduction);
                case ALL_TO_ALL -> all.allToAll(source, target);
            }
        }
    }

    @AfterContainer
    static void closeJobs() {
        JOBS.values().forEach(Ranks::close);
        JOBS.clear();
    }

    @Property(seed = "1", tries = 400)
    void eachGivesWhatASequentialProgramDoes(@ForAll Kind kind, @ForAll long seed) {
        check(kind, seed, SIZES, Ranks.SHM, null);
    }

    @Property(seed = "2", tries = 60)
    void soDoTheyBetweenHosts(@ForAll Kind kind, @ForAll long seed) {
        check(kind, seed, new int[] {3, 4}, Ranks.TCP, null);
    }

    @Test
    void soDoTheyOnDeviceMemory() {
        DeviceId device = new DeviceId(Gpu.CUDA.install(), 0);
        Random random = new Random(3);
        try {
            for (int i = 0; i < 60; i++) {
                check(
                        Kind.values()[i % Kind.values().length],
                        random.nextLong(),
                        new int[] {1, 2, 5},
                        Ranks.SHM,
                        device);
            }
        } finally {
            closeJobs();
        }
    }

    /** Blocks that end at, just after and well after the segment in which they go round the ring. */
    @Property(seed = "4")
    void longBlocksAreCombinedInSegments(@ForAll @IntRange(min = 0, max = 2) int which, @ForAll boolean inPlace) {
        int count = 3 * 65_536 + new int[] {0, 1, 100_001}[which];
        for (Kind kind : List.of(Kind.REDUCE, Kind.ALLREDUCE, Kind.REDUCE_SCATTER)) {
            boolean scatters = kind == Kind.REDUCE_SCATTER;
            check(
                    new Case(
                            kind,
                            3,
                            which,
                            scatters ? count / 3 : count,
                            Datatype.INT64,
                            Reduction.SUM,
                            inPlace && !scatters,
                            1),
                    Ranks.SHM,
                    null);
        }
    }

    private static void check(Kind kind, long seed, int[] sizes, Hints hints, DeviceId device) {
        SplittableRandom random = new SplittableRandom(seed * 31 + kind.name().hashCode());
        int size = sizes[random.nextInt(sizes.length)];
        Datatype type = List.of(Datatype.values()).get(random.nextInt(10));
        Reduction reduction = List.of(Reduction.values()).get(random.nextInt(Reference.isFloat(type) ? 4 : 7));
        int count = random.nextInt(new int[] {3, 100, 40_000 / size, 150_000 / size}[random.nextInt(4)]);
        boolean inPlace =
                kind == Kind.BROADCAST || ((kind == Kind.REDUCE || kind == Kind.ALLREDUCE) && random.nextBoolean());
        check(new Case(kind, size, random.nextInt(size), count, type, reduction, inPlace, seed), hints, device);
    }

    private static void check(Case test, Hints hints, DeviceId device) {
        IntFunction<byte[]> expected = test.expected();
        JOBS.computeIfAbsent(List.of(test.size(), hints), _ -> new Ranks(test.size(), hints))
                .run(job -> {
                    SplittableRandom random = new SplittableRandom(test.seed() + job.rank());
                    List<DeviceBuffer> buffers = new ArrayList<>();
                    byte[] input = test.source(job.rank());
                    byte[] wanted = expected.apply(job.rank());
                    Values source = place(input, test.type(), random, device, buffers);
                    Values target = test.inPlace()
                            ? source
                            : place(new byte[wanted.length], test.type(), random, device, buffers);
                    test.call(job.world(), source, target);
                    assertArrayEquals(
                            guarded(test.inPlace() && wanted.length == 0 ? input : wanted),
                            read(target),
                            test::toString);
                    if (!test.inPlace()) {
                        assertArrayEquals(guarded(input), read(source), test::toString);
                    }
                    buffers.forEach(DeviceBuffer::close);
                });
    }

    private static byte[] guarded(byte[] bytes) {
        byte[] guard = new byte[GUARD];
        Arrays.fill(guard, (byte) 0x5a);
        return Reference.join(List.of(guard, bytes, guard));
    }

    private static Values place(
            byte[] bytes, Datatype type, SplittableRandom random, DeviceId device, List<DeviceBuffer> buffers) {
        byte[] content = guarded(bytes);
        Memory memory = random.nextBoolean()
                ? Memory.wrap(new byte[content.length])
                : Memory.wrap(ByteBuffer.allocateDirect(content.length));
        if (device != null && random.nextInt(3) > 0) {
            buffers.add(Hmem.allocate(device, content.length));
            memory = buffers.getLast().memory();
        }
        Hmem.copy(Memory.wrap(content), 0, memory, 0, content.length);
        return Values.of(memory, type).slice(GUARD / type.byteSize(), bytes.length / type.byteSize());
    }

    private static byte[] read(Values values) {
        byte[] bytes = new byte[(int) values.memory().byteSize()];
        Hmem.copy(values.memory(), 0, Memory.wrap(bytes), 0, bytes.length);
        return bytes;
    }
}
