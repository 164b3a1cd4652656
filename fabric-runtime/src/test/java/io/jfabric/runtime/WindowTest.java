package io.jfabric.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.AtomicOperator;
import io.jfabric.Datatype;
import io.jfabric.Memory;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@link MpiDifferentialTest} cannot show of windows: contention, busy targets and errors. */
class WindowTest {
    private static Window open(Communicator ranks, String kind, int count) {
        return switch (kind) {
            case "allocated" -> ranks.allocateWindow(count, Datatype.INT64);
            case "shared" -> ranks.allocateSharedWindow(count, Datatype.INT64);
            default -> ranks.createWindow(Values.of(new long[count]));
        };
    }

    private static long[] contents(Values values) {
        long[] copy = new long[(int) values.count()];
        values.pack(Memory.wrap(copy), 0);
        return copy;
    }

    @ParameterizedTest
    @CsvSource({"false, allocated", "false, shared", "false, array", "true, allocated", "true, array"})
    void locksAndAtomicsLoseNoUpdateWhileTheirTargetMakesNoCall(boolean tcp, String kind) {
        int rounds = 100;
        CountDownLatch origins = new CountDownLatch(3);
        try (Ranks ranks = new Ranks(4, tcp ? Ranks.TCP : Ranks.SHM)) {
            ranks.run(job -> {
                try (Window window = open(job.world(), kind, job.rank() == 0 ? 4 : 0)) {
                    if (job.rank() == 0) {
                        origins.await();
                        window.flush();
                        assertThat(contents(window.values())).containsOnly(3L * rounds);
                    } else {
                        IntStream.range(0, rounds).forEach(_ -> incrementInFourWays(window));
                        origins.countDown();
                    }
                }
            });
        }
    }

    private static void incrementInFourWays(Window window) {
        long[] value = new long[1];
        window.lock(0);
        window.get(Values.of(value), 0, 0);
        window.flush(0);
        value[0]++;
        window.put(Values.of(value), 0, 0);
        window.unlock(0);
        var _ = window.fetchAndApply(1, AtomicOperator.SUM, 0, 1);
        long guess = 0;
        for (long found; (found = window.compareAndSwap(guess, guess + 1, 0, 2)) != guess; ) {
            guess = found;
        }
        window.accumulate(Values.of(new long[] {1}), AtomicOperator.SUM, 0, 3);
        window.flush(0);
    }

    @Test
    void theRanksOfASharedWindowSeeEachOthersStores() {
        try (Ranks ranks = new Ranks(3, Ranks.SHM)) {
            ranks.run(job -> {
                try (Window window = open(job.world(), "shared", job.rank() + 1)) {
                    int next = (job.rank() + 1) % 3;
                    window.valuesOf(next).unpack(Memory.wrap(new long[] {next, next, next}), 0);
                    window.fence();
                    assertThat(contents(window.values()))
                            .hasSize(job.rank() + 1)
                            .containsOnly(job.rank());
                }
            });
        }
    }

    @Test
    void aWrongAccessIsRefusedAndOneToARankThatHasLeftFails() {
        try (Ranks ranks = new Ranks(2, Ranks.SHM)) {
            Window window = ranks.call(job -> open(job.world(), "array", 2)).getFirst();
            Values two = Values.of(new long[2]);
            assertThatThrownBy(() -> window.put(two, 1, 1)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> window.put(two, 2, 0)).hasMessageContaining("has no rank 2");
            assertThatThrownBy(() -> window.get(Values.of(new int[2]), 1, 0))
                    .hasMessageContaining("INT64 values are needed");
            assertThatThrownBy(() -> window.fetchAndApply(1.0, AtomicOperator.SUM, 1, 0))
                    .hasMessageContaining("has INT64 values");
            assertThatThrownBy(() -> window.unlock(1)).hasMessageContaining("does not hold the lock");
            assertThatThrownBy(() -> window.valuesOf(1)).hasMessageContaining("allocateSharedWindow");
            ranks.jobs.getLast().close();
            assertThatThrownBy(() -> window.fetchAndApply(1, AtomicOperator.SUM, 1, 0))
                    .hasMessageContaining("rank 1 of the job has died or left");
        }
    }
}
