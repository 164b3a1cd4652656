package io.jfabric.core.waiting;

import io.jfabric.os.Log;
import io.jfabric.os.SocketLoop;
import io.jfabric.os.Threads;
import java.lang.System.Logger.Level;
import java.util.concurrent.locks.LockSupport;

/** The thread of a domain with automatic progress. It is a waiter whose wait is never over. */
public final class ProgressThread extends Waitable implements AutoCloseable {
    private static final long PAUSE_AFTER_FAILURE_NANOS = 100_000_000;

    private final Thread thread;
    private volatile boolean stopping;

    /** Starts the thread. */
    public ProgressThread(SocketLoop relay) {
        super("domain", relay);
        thread = Threads.daemon("jfabric-progress", this::run);
        thread.start();
    }

    /** Returns the thread. */
    public Thread thread() {
        return thread;
    }

    private void run() {
        LockSupport.parkNanos(0); // linked now, which would need memory later
        while (!stopping) {
            try {
                serve();
            } catch (OutOfMemoryError e) {
                LockSupport.parkNanos(PAUSE_AFTER_FAILURE_NANOS); // even a log line would need memory
            }
        }
    }

    private void serve() {
        try {
            var _ = awaitReady(0, 0, System.nanoTime(), Long.MAX_VALUE);
        } catch (InterruptedException notOurs) {
            // only closing ends this thread
        } catch (RuntimeException e) {
            new Log("io.jfabric").log(Level.ERROR, "automatic progress has failed, and will try again", e);
            LockSupport.parkNanos(PAUSE_AFTER_FAILURE_NANOS);
        }
    }

    @Override
    protected boolean isReady(long goal, long mark) {
        return stopping;
    }

    @Override
    public void close() {
        stopping = true;
        wake();
        Threads.join(thread);
        shutDown();
    }
}
