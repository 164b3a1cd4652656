package io.jfabric.provider.operation;

import io.jfabric.Statistics;
import io.jfabric.provider.Meter;
import java.util.HashMap;
import java.util.Map;

/** The meters of one endpoint, by the names of their protocols. */
public final class Meters {
    private final Map<String, Meter> byName = new HashMap<>();

    /** Makes a set without meters. */
    public Meters() {}

    /** Returns a protocol's meter, for the caller to keep. */
    public Meter of(String protocol) {
        return byName.computeIfAbsent(protocol, _ -> new Meter());
    }

    /** Adds the readings to a snapshot. */
    public void report(Statistics.Builder statistics) {
        byName.forEach((name, meter) -> statistics.traffic(name, meter.operations, meter.bytes));
    }
}
