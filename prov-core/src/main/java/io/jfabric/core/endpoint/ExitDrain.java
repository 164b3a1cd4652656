package io.jfabric.core.endpoint;

import io.jfabric.Address;
import io.jfabric.core.EndpointTransport;
import io.jfabric.core.completion.Guard;
import io.jfabric.os.ExitWait;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;

/**
 * Drives an endpoint that is still open at the JVM's exit, until its completed sends have arrived. Other threads may be
 * using the endpoint, so its guard must have locks.
 */
record ExitDrain(Guard guard, PostChecks checks, EndpointTransport transport, ProgressEngine progress)
        implements LongConsumer {
    /** As long as closing waits. */
    private static final long LONGEST_NANOS = 2_000_000_000L;

    private static final long PAUSE_NANOS = 100_000;

    @Override
    public void accept(long exitBegan) {
        List<Address> owed = step();
        for (; !owed.isEmpty() && System.nanoTime() - exitBegan < LONGEST_NANOS; owed = step()) {
            LockSupport.parkNanos(PAUSE_NANOS);
        }
        owed.forEach(
                peer -> ExitWait.warn("completed sends to " + peer + " may not have arrived: it has not taken them"));
    }

    private List<Address> step() {
        guard.enter();
        try {
            if (checks.isClosed() || transport.owedPeers().isEmpty()) {
                return List.of();
            }
            var _ = progress.drive();
            return transport.owedPeers();
        } finally {
            guard.exit();
        }
    }
}
