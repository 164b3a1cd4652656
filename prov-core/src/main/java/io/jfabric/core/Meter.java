package io.jfabric.core;

import io.jfabric.Statistics;

/** The traffic of one protocol of one endpoint, counted under that endpoint's guard. */
public final class Meter {
    /** What is in the name of a protocol that counts, at the receiver, bytes that their sender has counted too. */
    public static final String RECEIVED = ".received-by-";

    private long operations;
    private long bytes;

    /** Makes a meter at zero. */
    public Meter() {}

    /** Counts an operation. */
    public void add(long byteCount) {
        operations++;
        bytes += byteCount;
    }

    /** Adds the readings to a snapshot, under a protocol's name. */
    public void report(String protocol, Statistics.Builder statistics) {
        statistics.traffic(protocol, operations, bytes);
    }
}
