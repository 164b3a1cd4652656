package io.jfabric.shm.receive;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** The times are made up, so nothing here depends on the machine. */
class PathChooserTest {
    private static final int CHUNK = 64 << 10;
    private static final long GAP = 1 << 20;

    private final PathChooser chooser = new PathChooser();

    private void stream(int chunks, long nanosEach) {
        for (int i = 0; i < chunks; i++) {
            chooser.streamed(CHUNK, nanosEach);
        }
    }

    @Test
    void aFastSenderIsWaitedForUntilItIsLate() {
        stream(16, 2_000);
        assertThat(chooser.bytesToPull(GAP, 0)).isZero();
        assertThat(chooser.bytesToPull(GAP, 3_000)).isZero();
        assertThat(chooser.bytesToPull(GAP, 20_000)).isPositive().isLessThan(GAP);
    }

    @Test
    void theChoiceFollowsTheSendersPaceBothWays() {
        stream(16, 20_000);
        assertThat(chooser.bytesToPull(GAP, 0)).isEqualTo(GAP);
        stream(32, 2_000);
        assertThat(chooser.bytesToPull(GAP, 0)).isZero();
    }

    @Test
    void aTrialEndsThePullingOnlyIfTheStreamHasBecomeFast() {
        stream(32, 20_000);
        for (long nanos : new long[] {20_000, 2_000}) {
            for (int i = 0; i < 16; i++) {
                assertThat(chooser.bytesToPull(GAP, 0)).isEqualTo(GAP);
                chooser.pulled(GAP, 100_000);
            }
            chooser.heard();
            assertThat(chooser.bytesToPull(GAP, 0)).isZero();
            stream(1, 20_000);
            stream(7, nanos);
        }
        assertThat(chooser.bytesToPull(GAP, 0)).isZero();
    }

    @Test
    void slowPullsForALateSenderDoNotKeepASlowStream() {
        stream(16, 2_000);
        for (int i = 0; i < 100; i++) {
            chooser.pulled(GAP, 2_000_000);
        }
        stream(32, 10_000);
        assertThat(chooser.bytesToPull(GAP, 0)).isEqualTo(GAP);
    }

    @Test
    void oneInterruptedChunkChangesNothing() {
        stream(16, 2_000);
        stream(1, 50_000_000);
        assertThat(chooser.bytesToPull(GAP, 0)).isZero();
    }

    @Test
    void slowPullsInTheFirstSecondsAreForgotten() {
        stream(64, 20_000);
        for (int i = 0; i < 100; i++) {
            chooser.pulled(GAP, 2_000_000);
        }
        stream(1, 20_000);
        assertThat(chooser.bytesToPull(GAP, 0)).isZero();
        stream(40_000, 20_000);
        assertThat(chooser.bytesToPull(GAP, 0)).isEqualTo(GAP);
    }
}
