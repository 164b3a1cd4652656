package io.jfabric.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.jfabric.FabricException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Calls that do not fit each other, and what they leave behind. */
class DisagreementTest {
    @ParameterizedTest
    @CsvSource({
        "kind, the collective is",
        "root, the root is",
        "count, the count is",
        "type, the type is",
        "reducer, the reduction is",
        "short part, the second has sent 8 bytes",
        "part that is short by 1 MiB, the second has sent 8 bytes",
        "two roots, the root is",
        "one call more, one of them has made a call that the other has not"
    })
    void aDifferenceIsNamedAtTheLatestByClose(String what, String words) {
        try (Ranks ranks = new Ranks(2, Ranks.SHM)) {
            List<Throwable> thrown = ranks.call(job -> catchThrowable(() -> {
                try (job) {
                    differ(job.world(), what);
                }
            }));
            assertThat(thrown)
                    .anySatisfy(e ->
                            assertThat(e).isInstanceOf(FabricException.class).hasMessageContaining(words));
        }
    }

    private static void differ(Communicator world, String what) {
        boolean first = world.rank() == 0;
        Values one = Values.of(new long[1]);
        int expected = what.equals("short part") ? 2 : 1 + (1 << 17);
        switch (what) {
            case "kind" -> (first ? world.startBarrier() : world.startAllreduce(one, one, Reduction.SUM)).await();
            case "root" -> world.broadcast(one, 1 - world.rank());
            case "count" -> world.allreduce(Values.of(new long[1 + world.rank()]), Reduction.SUM);
            case "type" -> world.allreduce(first ? one : Values.of(new double[1]), Reduction.SUM);
            case "reducer" -> world.allreduce(one, first ? Reduction.MIN : Reduction.MAX);
            case "two roots" -> world.broadcast(one, world.rank());
            case "one call more" -> IntStream.rangeClosed(world.rank(), 1).forEach(_ -> world.broadcast(one, 0));
            default -> world.gatherv(one, Parts.of(Values.of(new long[1 + expected]), new int[] {1, expected}), 0);
        }
    }

    @Test
    void whatIsLeftOnAClosedCommunicatorNeverMatchesInALaterOne() {
        try (Ranks ranks = new Ranks(2, Ranks.SHM)) {
            ranks.run(job -> {
                int other = 1 - job.rank();
                int[] stale = {0};
                try (Communicator first = job.world().duplicate()) {
                    first.send(new int[] {111}, other, 0);
                    first.startReceive(stale, other, 1);
                }
                Communicator second = job.world().duplicate();
                for (int tag = 0; tag < 2; tag++) {
                    int[] fresh = {222};
                    second.sendReceive(Values.of(fresh), other, Values.of(fresh), other, tag);
                    assertThat(fresh).containsExactly(222);
                }
                assertThat(stale).containsExactly(0);
            });
        }
    }
}
