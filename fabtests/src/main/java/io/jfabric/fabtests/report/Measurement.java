package io.jfabric.fabtests.report;

import java.util.List;

/**
 * The result at one size.
 *
 * @param percentiles microseconds a transfer at each of {@link #PERCENTILES}, or none if this side cannot tell
 */
public record Measurement(
        TimedPath path, long size, long iterations, long transfers, long nanos, List<Double> percentiles) {
    public static final List<Double> PERCENTILES = List.of(50.0, 99.0, 99.9);

    double micros() {
        return (double) Math.max(nanos, 1) / 1e3;
    }

    double bytes() {
        return (double) size * (double) transfers;
    }
}
