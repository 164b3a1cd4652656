package io.jfabric.core;

import io.jfabric.Statistics;
import java.util.HashSet;
import java.util.Set;

/** The traffic of one protocol of one endpoint, counted under that endpoint's guard. */
public final class Meter {
    /** What is in the name of a protocol that counts, at the receiver, bytes that their sender has counted too. */
    public static final String RECEIVED = ".received-by-";

    private long operations;
    private long bytes;
    private final Set<Meter> parts = new HashSet<>(0);

    /** Makes a meter at zero. */
    public Meter() {}

    /** Counts an operation. */
    public void add(long byteCount) {
        operations++;
        bytes += byteCount;
    }

    /** Returns the bytes that have been added here, and not to a part. */
    public long bytes() {
        return bytes;
    }

    /** Returns a meter whose readings count as this one's too, so that a short path counts both with one addition. */
    public Meter openPart() {
        Meter part = new Meter();
        parts.add(part);
        return part;
    }

    /** Takes over the readings of a part that is no longer used. */
    public void closePart(Meter part) {
        if (parts.remove(part)) {
            operations += part.operations;
            bytes += part.bytes;
        }
    }

    /** Adds the readings to a snapshot, under a protocol's name. */
    public void report(String protocol, Statistics.Builder statistics) {
        statistics.traffic(protocol, operations, bytes);
        for (Meter part : parts) {
            part.report(protocol, statistics);
        }
    }
}
