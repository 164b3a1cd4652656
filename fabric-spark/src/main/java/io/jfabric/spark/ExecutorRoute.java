package io.jfabric.spark;

import io.jfabric.spark.transfer.BlockEndpoint;
import io.jfabric.spark.transfer.Contact;
import io.jfabric.spark.transfer.FabricPath;
import java.util.concurrent.TimeUnit;

/** One way to an executor. After a failure it rests, for twice as long each time. Any thread may use it. */
final class ExecutorRoute {
    private static final long FIRST_REST_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long LONGEST_REST_NANOS = TimeUnit.MINUTES.toNanos(5);

    final FabricPath path;
    final BlockEndpoint endpoint;
    final Contact server;
    private long failedAt;
    private long rest;

    ExecutorRoute(FabricPath path, BlockEndpoint endpoint, Contact server) {
        this.path = path;
        this.endpoint = endpoint;
        this.server = server;
    }

    synchronized boolean isResting() {
        return rest > 0 && System.nanoTime() - failedAt < rest;
    }

    /** Starts a rest, and tells whether this is the first failure since the route has worked. */
    synchronized boolean failed() {
        boolean isFirst = rest == 0;
        if (!isResting()) {
            rest = Math.clamp(2 * rest, FIRST_REST_NANOS, LONGEST_REST_NANOS);
            failedAt = System.nanoTime();
        }
        return isFirst;
    }

    synchronized void worked() {
        rest = 0;
    }
}
