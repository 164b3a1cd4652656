package io.jfabric.net.socket;

import io.jfabric.os.CallScratch;
import io.jfabric.os.ExitWait;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;

/**
 * Keeps the JVM from exiting until the other hosts have the promised packets of an endpoint that is still open. The
 * kernel would go on sending without the process, but only until the peer's next frame meets a closed socket.
 *
 * <p>This only watches, while the {@link Flusher} sends, since other threads may still be using the endpoint. What they
 * post meanwhile is not waited for.
 */
record ExitDrain(Watchdog watchdog, Duration patience) implements LongConsumer {
    private static final long PAUSE_NANOS = 1_000_000;

    @Override
    public void accept(long exitBegan) {
        long deadline = exitBegan + patience.toNanos();
        try (Arena arena = Arena.ofConfined()) {
            CallScratch scratch = new CallScratch(arena);
            for (SocketConnection connection : watchdog.connections()) {
                if (!drain(connection, deadline, scratch)) {
                    ExitWait.warn("completed sends to " + connection.path.address() + " may not have arrived: "
                            + (connection.hasFailedToConnect()
                                    ? "it cannot be reached"
                                    : "the exit has waited " + patience.toSeconds() + " s for it"));
                }
            }
        }
    }

    private boolean drain(SocketConnection connection, long deadline, CallScratch scratch) {
        Promises promises = connection.writer.promises;
        long posted = promises.postedCount();
        if (!await(connection, deadline, scratch, () -> promises.givenCount() >= posted)) {
            return false;
        }
        long end = promises.end();
        Wire wire = connection.wire;
        return wire == null || await(connection, deadline, scratch, () -> wire.acknowledged() >= end);
    }

    /** Waits for a condition, and tells whether that holds or nobody is left to miss the packets. */
    private boolean await(SocketConnection connection, long deadline, CallScratch scratch, BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            Wire wire = connection.wire;
            if (connection.silent || connection.hasFailedToConnect() || System.nanoTime() - deadline > 0) {
                return false;
            }
            if (!watchdog.watches(connection) || (wire != null && wire.socket.hasHungUp(scratch))) {
                break;
            }
            LockSupport.parkNanos(PAUSE_NANOS);
        }
        return true;
    }
}
