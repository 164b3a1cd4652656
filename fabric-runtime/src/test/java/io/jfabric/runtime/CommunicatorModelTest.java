package io.jfabric.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Hints;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.commons.support.ReflectionSupport;

/** Every collective of a communicator against {@link CollectiveModel}, on the world and on random splits of it. */
class CommunicatorModelTest {
    private static final int ROUNDS = 4;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 7, 8})
    void onAFewRanks(int size) {
        check(size, Ranks.SHM);
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(ints = {6, 9, 10, 11, 12, 13, 14, 15, 16, 17})
    void onMoreRanks(int size) {
        check(size, Ranks.SHM);
    }

    @Test
    void overTcp() {
        check(3, Ranks.TCP);
    }

    private static void check(int size, Hints hints) {
        try (Ranks ranks = new Ranks(size, hints)) {
            for (int round = 0; round < ROUNDS; round++) {
                long seed = 7919L * size + 104_729L * round + Long.getLong("jfabric.test.seed", 0);
                int[] scattered = new Random(seed).ints(size, 0, 3).toArray();
                int[] hosts = round == 2
                        ? scattered
                        : round == 3 ? IntStream.of(scattered).sorted().toArray() : null;
                ranks.run(job -> {
                    Communicator world = hosts == null ? job.world() : asIfOn(hosts, job);
                    new CollectiveModel(world, new Random(seed).nextLong()).run();
                    int[] colours = new Random(~seed).ints(size, 0, 2).toArray();
                    try (Communicator part = world.split(colours[job.rank()], -job.rank())) {
                        assertThat(IntStream.range(0, part.size()).map(part::worldRank))
                                .containsExactlyElementsOf(IntStream.range(0, size)
                                        .filter(other -> colours[other] == colours[job.rank()])
                                        .boxed()
                                        .toList()
                                        .reversed());
                        new CollectiveModel(part, new Random(seed + colours[job.rank()] + 1).nextLong()).run();
                    }
                });
            }
        }
    }

    /** Returns a world that takes its ranks to be on some hosts. */
    private static Communicator asIfOn(int[] hosts, Job job) throws Exception {
        System.arraycopy(hosts, 0, read(read(job.world(), "shared"), "hosts"), 0, hosts.length);
        return job.world().duplicate();
    }

    private static Object read(Object owner, String field) throws Exception {
        return ReflectionSupport.tryToReadFieldValue(owner.getClass().getDeclaredField(field), owner)
                .get();
    }
}
