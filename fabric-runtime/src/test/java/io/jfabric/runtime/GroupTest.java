package io.jfabric.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The groups and graphs that {@link MpiDifferentialTest} does not make. */
class GroupTest {
    @Test
    void onlyTheMembersOfAGroupCreateItsCommunicator() {
        try (Ranks ranks = new Ranks(4, Ranks.SHM)) {
            ranks.run(job -> {
                Group all = job.world().group();
                Group odd = all.include(3, 1);
                assertThat(all.intersection(odd)).isEqualTo(all.exclude(0, 2)).isNotEqualTo(odd);
                assertThat(all.translate(job.rank(), odd)).isEqualTo(odd.rank());
                if (odd.rank() != Communicator.UNDEFINED) {
                    try (Communicator pair = job.world().create(odd)) {
                        assertThat(pair.rank()).isEqualTo(job.rank() == 3 ? 0 : 1);
                        assertThat(pair.allreduce(job.rank(), Reduction.SUM)).isEqualTo(4);
                        assertThatThrownBy(() -> pair.create(all))
                                .hasMessageContaining("has ranks that this communicator has not");
                    }
                }
                try (Communicator none = job.world().split(Communicator.UNDEFINED, 0)) {
                    assertThat(none.size()).isZero();
                    assertThatThrownBy(none::barrier).hasMessageContaining("not in the communicator");
                }
            });
        }
    }

    @Test
    void oneRankMayGiveAllEdgesOfAGraph() {
        try (Ranks ranks = new Ranks(3, Ranks.SHM)) {
            List<int[]> heard = ranks.call(job -> {
                int[] none = {};
                try (Graph graph = job.rank() == 1
                        ? job.world().graphOfEdges(new int[] {2, 1, 0}, new int[] {0, 0, 2})
                        : job.world().graphOfEdges(none, none)) {
                    int[] values = new int[graph.sources().length];
                    graph.allgather(Values.of(new int[] {10 + job.rank()}), Values.of(values));
                    return values;
                }
            });
            assertThat(heard).containsExactly(new int[] {11, 12}, new int[0], new int[] {10});
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void whatGoesOneWayRoundASmallRingArrivesFromTheOther(int size) {
        try (Ranks ranks = new Ranks(size, Ranks.SHM)) {
            ranks.run(job -> {
                int[] received = new int[2];
                job.world()
                        .grid(new int[] {size}, new boolean[] {true})
                        .neighbours()
                        .allToAll(Values.of(new int[] {-1, 1}), Values.of(received));
                assertThat(received).containsExactly(1, -1);
            });
        }
    }
}
