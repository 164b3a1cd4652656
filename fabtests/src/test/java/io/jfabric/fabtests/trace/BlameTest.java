package io.jfabric.fabtests.trace;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.fabtests.trace.Blame.Wait;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BlameTest {
    @Test
    void aRankThatOnlyPassesDataOnIsNotBlamedWhileItWaitsItself() {
        Blame blame = new Blame(
                Map.of(
                        0, List.of(),
                        1, List.of(new Wait(0, 90, 0)),
                        2, List.of(new Wait(10, 100, 1)),
                        3, List.of(new Wait(10, 100, 1)),
                        4, List.of(new Wait(50, 105, 3))),
                0);
        assertThat(blame.caused()).isEqualTo(Map.of(0, 90L + 80 + 80 + 40, 1, 10L + 10 + 10, 3, 5L));
        assertThat(blame.waitedBy(4)).isEqualTo(55);
    }

    @Test
    void ranksThatWaitForEachOtherAreNotBlamedForThatTime() {
        Blame blame = new Blame(
                Map.of(
                        0, List.of(new Wait(0, 100, 1)),
                        1, List.of(new Wait(30, 100, 0)),
                        2, List.of(new Wait(40, 100, 0), new Wait(200, 300, -1))),
                0);
        assertThat(blame.caused()).isEqualTo(Map.of(0, 0L, 1, 30L));
    }

    @Test
    void threadsThatWaitAtOnceCountOnce() {
        Blame blame = new Blame(Map.of(0, List.of(new Wait(20, 120, 2), new Wait(0, 100, 1), new Wait(30, 40, 1))), 0);
        assertThat(blame.waitedBy(0)).isEqualTo(120);
        assertThat(blame.caused()).isEqualTo(Map.of(1, 100L, 2, 20L));
    }

    @Test
    void timeBeforeTheLastRecordingBeganIsLeftOut() {
        assertThat(new Blame(Map.of(0, List.of(new Wait(0, 30, 1), new Wait(40, 100, 1))), 70).caused())
                .isEqualTo(Map.of(1, 30L));
    }
}
