package io.jfabric.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.Datatype;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CyclicBarrier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class CollectiveFailureTest {
    private static final int SIZE = 5;
    private static final int VICTIM = 3;

    /** A rank that joins, and then does nothing until it is killed. */
    static final class Victim {
        public static void main(String[] arguments) throws InterruptedException {
            try (Job job = Job.builder()
                    .hints(Boolean.parseBoolean(arguments[0]) ? Ranks.TCP : Ranks.SHM)
                    .join()) {
                job.world().barrier();
                Thread.sleep(100_000);
            }
        }
    }

    static Stream<Named<Consumer<Communicator>>> collectives() {
        return Stream.of(1, 20_000)
                .flatMap(count -> Stream.<Named<Consumer<Communicator>>>of(
                        Named.of("barrier", Communicator::barrier),
                        Named.of("broadcast", all -> all.broadcast(longs(count), 0)),
                        Named.of("reduce", all -> all.reduce(longs(count), longs(count), Reduction.SUM, 0)),
                        Named.of("allreduce", all -> all.allreduce(longs(count), longs(count), Reduction.SUM)),
                        Named.of("gather", all -> all.gather(longs(count), longs(SIZE * count), 1)),
                        Named.of("scatter", all -> all.scatter(longs(SIZE * count), longs(count), 1)),
                        Named.of("allgather", all -> all.allgather(longs(count), longs(SIZE * count))),
                        Named.of(
                                "reduce-scatter",
                                all -> all.reduceScatter(longs(SIZE * count), longs(count), Reduction.SUM)),
                        Named.of("all-to-all", all -> all.allToAll(longs(SIZE * count), longs(SIZE * count)))));
    }

    private static Values longs(int count) {
        return Values.of(new long[count]);
    }

    @ParameterizedTest
    @MethodSource("collectives")
    void aRankThatHasLeftFailsTheCollectiveOrElseTheNextOnAllOthers(Consumer<Communicator> collective) {
        try (Ranks ranks = new Ranks(SIZE, Ranks.SHM)) {
            ranks.jobs.get(VICTIM).close();
            ranks.run(job -> assertThatThrownBy(() -> {
                        collective.accept(job.world()); // in which a rank need not depend on all others
                        job.world().barrier();
                    })
                    .hasMessageMatching(job.rank() == VICTIM ? "the job is closed" : ".*rank \\d has died or left.*"));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRankThatIsKilledIsNamedAndTheEndpointGoesOn(boolean tcp, @TempDir Path directory) throws Exception {
        Process victim = Launch.java(
                        Victim.class,
                        Map.of("FI_JOB_DIR", directory.toString(), "FI_JOB_RANK", "3", "FI_JOB_SIZE", "4"),
                        "" + tcp)
                .start();
        try {
            CyclicBarrier survivors = new CyclicBarrier(3, victim::destroyForcibly);
            Ranks.together(3, rank -> () -> {
                try (Job job = Job.builder()
                        .hints(tcp ? Ranks.TCP : Ranks.SHM)
                        .directory(directory, rank, 4)
                        .join()) {
                    job.world().barrier();

                    survivors.await();
                    assertThatThrownBy(() -> job.world().allreduce(1, Reduction.SUM))
                            .isInstanceOf(FabricException.class)
                            .hasMessageContaining("rank 3 has died");
                    assertThatThrownBy(job.world()::barrier).hasMessageContaining("an earlier collective has failed");
                    Memory word = Memory.wrap(new long[1]);
                    job.async().send(job.peer((rank + 1) % 3), word, 0, 8);
                    assertThat(job.async().receive(null, word, 0, 8).source()).contains(job.peer((rank + 2) % 3));
                    return survivors.await();
                }
            });
        } finally {
            victim.destroyForcibly();
        }
    }

    @Test
    void ranksThatDifferInTheirCallsAreTold() {
        try (Ranks ranks = new Ranks(2, Ranks.SHM)) {
            ranks.run(job -> assertThatThrownBy(
                            () -> job.world().allreduce(1, job.rank() == 0 ? Reduction.SUM : Reduction.MAX))
                    .hasMessageContaining("different counts, types, roots or reductions"));
        }
    }

    @Test
    void anInterruptFailsTheCollectiveAndIsKept() {
        try (Ranks ranks = new Ranks(2, Ranks.SHM)) {
            Thread.currentThread().interrupt();
            assertThatThrownBy(ranks.jobs.get(0).world()::barrier).hasMessageContaining("rank 0 was interrupted");
            assertThat(Thread.interrupted()).isTrue();
            Communicator other = ranks.jobs.get(1).world();
            assertThatThrownBy(() -> {
                        other.barrier(); // which rank 0 has entered
                        other.barrier();
                    })
                    .hasMessageContaining("rank 0 was interrupted");
        }
    }

    @Test
    void aWrongArgumentSendsNothing() {
        try (Ranks ranks = new Ranks(2, Ranks.SHM)) {
            Communicator all = ranks.jobs.getFirst().world();
            Values four = longs(4);
            Values readOnly = Values.of(Memory.wrap(four.memory().segment().asReadOnly()), Datatype.INT64);
            Map.<String, Runnable>of(
                            "has no rank 2", () -> all.broadcast(four, 2),
                            "read-only", () -> all.broadcast(readOnly, 1),
                            "8 INT64 values are needed", () -> all.allgather(four, longs(7)),
                            "not 4 DOUBLE values", () -> all.allreduce(four, Values.of(new double[4]), Reduction.SUM),
                            "needs integers", () -> all.allreduce(1.0, Reduction.BITWISE_OR),
                            "overlap", () -> all.allreduce(four.slice(0, 3), four.slice(1, 3), Reduction.SUM),
                            "2 equal blocks", () -> all.allToAll(longs(3), longs(3)))
                    .forEach((text, call) -> assertThatThrownBy(call::run)
                            .isInstanceOf(IllegalArgumentException.class)
                            .hasMessageContaining(text));
            assertThat(ranks.call(job -> job.world().allreduce(2, Reduction.PRODUCT)))
                    .containsExactly(4L, 4L);
        }
    }
}
