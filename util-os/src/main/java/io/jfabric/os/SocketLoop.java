package io.jfabric.os;

import static java.util.Objects.requireNonNull;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** A thread that sleeps until one of its sockets has something to read or a task is due. A reader or a task that runs out of memory is run again after a pause. */
public final class SocketLoop implements AutoCloseable {
    private static final Log LOG = new Log("io.jfabric");
    private static final long NANOS_PER_MILLI = 1_000_000;
    private static final long SHORTAGE_NANOS = 100 * NANOS_PER_MILLI;

    private final Map<Long, Runnable> readers = new ConcurrentHashMap<>();
    private final Map<Descriptor, Long> keys = new ConcurrentHashMap<>();
    private final Timers timers = new Timers(this::wakeIfElsewhere);
    private final Runnable runDue = timers::runDue;
    private final AtomicLong lastKey = new AtomicLong();
    private final LongConsumer read = this::read;
    private final Thread thread;
    private volatile @Nullable Poller poller;
    private volatile boolean closed;

    /** Makes a loop, which starts with its first socket or task. That call may throw an {@link OsException}. */
    public SocketLoop(String threadName) {
        thread = Threads.daemon(threadName, this::run);
    }

    private synchronized Poller started() {
        Poller running = poller;
        if (running == null) {
            running = new Poller();
            poller = running;
            thread.start();
        }
        return running;
    }

    /** Runs {@code reader} whenever the socket can be read. It may run once more just after {@link #forget}. */
    public void watch(Descriptor socket, Runnable reader) {
        try {
            started().add(socket, keyOf(socket, reader));
        } catch (OsException e) {
            forget(socket);
            throw e;
        }
    }

    /** Runs {@code reader} once, when the descriptor can next be read. */
    public void watchOnce(Descriptor descriptor, Runnable reader) {
        started().arm(descriptor, keyOf(descriptor, reader));
    }

    private long keyOf(Descriptor descriptor, Runnable reader) {
        long key = keys.computeIfAbsent(descriptor, _ -> lastKey.incrementAndGet());
        readers.put(key, reader);
        return key;
    }

    /** Stops watching a descriptor, before it is closed. */
    public void forget(Descriptor descriptor) {
        Long key = poller == null ? null : keys.remove(descriptor);
        if (key != null) {
            requireNonNull(poller).remove(descriptor);
            readers.remove(key);
        }
    }

    /** Runs an action after a pause. */
    public void after(Duration pause, Runnable action) {
        var _ = started();
        timers.after(pause.toNanos(), action);
    }

    /** Returns a trigger, which allocates nothing. It runs an action after a pause, unless that is already due to run. */
    public Runnable timer(Duration pause, Runnable action) {
        var _ = started();
        return timers.timer(pause.toNanos(), action)::schedule;
    }

    private void wakeIfElsewhere() {
        if (!Thread.currentThread().equals(thread)) {
            requireNonNull(poller).wake();
        }
    }

    private void run() {
        LockSupport.parkNanos(0); // linked now, which would need memory later
        while (!closed) {
            try {
                step();
            } catch (OutOfMemoryError e) {
                LockSupport.parkNanos(SHORTAGE_NANOS); // even a log line would need memory
            }
        }
    }

    private void step() {
        long nanos = timers.nanosToNext();
        if (nanos <= 0) {
            runSafely(runDue);
        } else {
            requireNonNull(poller)
                    .await(nanos == Long.MAX_VALUE ? -1 : (int) Math.ceilDiv(nanos, NANOS_PER_MILLI), read);
        }
    }

    private void read(long key) {
        runSafely(readers.get(key));
    }

    private static void runSafely(@Nullable Runnable action) {
        try {
            if (action != null) {
                action.run();
            }
        } catch (RuntimeException | LinkageError e) { // the domain's other sockets still need this thread
            LOG.log(Level.ERROR, "a socket cannot be served", e);
        }
    }

    @Override
    public void close() {
        closed = true;
        Poller running = poller;
        if (running != null) {
            running.wake();
            Threads.join(thread);
            running.close();
        }
    }
}
