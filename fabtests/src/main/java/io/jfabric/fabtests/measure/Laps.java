package io.jfabric.fabtests.measure;

import java.time.Duration;
import org.HdrHistogram.Histogram;

/**
 * Times each round trip or window while it is switched on. Reading the clock would spoil the mean, so the timed pass
 * runs with it off.
 */
final class Laps {
    private static final long PICOS_PER_NANO = 1000;
    private static final long LONGEST_PICOS = Duration.ofHours(1).toNanos() * PICOS_PER_NANO;

    /** Picoseconds a transfer. */
    final Histogram histogram = new Histogram(LONGEST_PICOS, 3);

    private boolean on;
    private long last;

    void switchTo(boolean value) {
        on = value;
        histogram.reset();
    }

    void start() {
        if (on) {
            last = System.nanoTime();
        }
    }

    /** Ends a lap of so many transfers, and starts the next. */
    void end(int transfers) {
        if (on && transfers > 0) {
            long now = System.nanoTime();
            histogram.recordValue(Math.min((now - last) * PICOS_PER_NANO / transfers, LONGEST_PICOS));
            last = now;
        }
    }
}
