package io.jfabric.spark;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import io.jfabric.spark.transfer.FabricPath;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.metrics.source.Source;

/** The bytes that an executor has fetched by each path, as a source of Spark's metrics system. */
final class PathMetrics implements Source {
    private final MetricRegistry registry = new MetricRegistry();
    final Counter bySpark = registry.counter("sparkBytes");

    PathMetrics() {
        Stream.of(FabricPath.values()).forEach(this::by);
    }

    Counter by(FabricPath path) {
        return registry.counter(path + "Bytes");
    }

    @Override
    public String sourceName() {
        return "jfabric";
    }

    @Override
    public MetricRegistry metricRegistry() {
        return registry;
    }

    @Override
    public String toString() {
        return registry.getCounters().entrySet().stream()
                .map(counter -> counter.getKey() + "=" + counter.getValue().getCount())
                .collect(Collectors.joining(", "));
    }
}
