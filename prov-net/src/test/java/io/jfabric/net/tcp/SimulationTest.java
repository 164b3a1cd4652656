package io.jfabric.net.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.net.LogLines;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * The real endpoint, engine and TCP device on a simulated network. {@code -Djfabric.test.histories=10000} plays more
 * seeds, and {@code -Djfabric.test.firstSeed=N} starts at one that has failed.
 */
class SimulationTest {
    @AutoClose
    @SuppressWarnings("UnusedVariable") // it keeps the warnings off the console
    private final LogLines log = new LogLines();

    @Test
    @Timeout(value = 7, unit = TimeUnit.MINUTES) // enough for 10,000
    void everyHistoryDeliversOnceAndInOrderOrReportsTheLoss() {
        long first = Long.getLong("jfabric.test.firstSeed", 0);
        for (long seed = first; seed < first + Long.getLong("jfabric.test.histories", 450); seed++) {
            try {
                new History(seed).play();
            } catch (AssertionError | RuntimeException e) {
                throw new AssertionError("seed " + seed + ": " + e.getMessage(), e);
            }
        }
    }

    @Test
    void aSeedReplays() {
        for (long seed = 0; seed < 20; seed++) {
            assertThat(new History(seed).play()).isEqualTo(new History(seed).play());
        }
    }
}
