package io.jfabric.shm.socket;

import io.jfabric.os.OsException;
import io.jfabric.os.Poller;
import io.jfabric.os.UnixSocket;
import io.jfabric.provider.completion.Threads;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The one thread of a domain, which sleeps until one of its sockets has something to read. */
public final class Switchboard implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger("io.jfabric.shm");
    private static final int RETRY_MILLIS = 100;

    private final Poller poller = new Poller();
    private final Map<Long, Runnable> readers = new ConcurrentHashMap<>();
    private final Map<UnixSocket, Long> keys = new ConcurrentHashMap<>();
    private final Queue<Runnable> retries = new ConcurrentLinkedQueue<>();
    private final AtomicLong lastKey = new AtomicLong();
    private final Thread thread;
    private volatile boolean closed;

    /** Starts the thread. */
    public Switchboard() {
        thread = Thread.ofPlatform()
                .name("jfabric-shm")
                .daemon()
                .inheritInheritableThreadLocals(false)
                .unstarted(this::run);
        thread.start();
    }

    /** Runs {@code reader} whenever the socket can be read. It may run once more just after {@link #forget}. */
    void watch(UnixSocket socket, Runnable reader) {
        long key = lastKey.incrementAndGet();
        readers.put(key, reader);
        keys.put(socket, key);
        try {
            poller.add(socket, key);
        } catch (OsException e) {
            forget(socket);
            throw e;
        }
    }

    void forget(UnixSocket socket) {
        Long key = keys.remove(socket);
        if (key != null) {
            poller.remove(socket);
            readers.remove(key);
        }
    }

    /** Runs an action after a pause. */
    void retry(Runnable action) {
        retries.add(action);
        poller.wake();
    }

    private void run() {
        boolean _ = Enrolment.DONE;
        long lastRetry = System.nanoTime();
        while (!closed) {
            poller.await(retries.isEmpty() ? -1 : RETRY_MILLIS, key -> runSafely(readers.get(key)));
            if (System.nanoTime() - lastRetry >= TimeUnit.MILLISECONDS.toNanos(RETRY_MILLIS)) {
                lastRetry = System.nanoTime();
                for (int due = retries.size(); due > 0; due--) {
                    runSafely(retries.poll());
                }
            }
        }
    }

    private static void runSafely(@Nullable Runnable action) {
        try {
            if (action != null) {
                action.run();
            }
        } catch (RuntimeException | OutOfMemoryError e) { // the domain's other links still need this thread
            LOG.log(Level.ERROR, "shm cannot serve a socket", e);
        }
    }

    @Override
    public void close() {
        closed = true;
        poller.wake();
        Threads.join(thread);
        poller.close();
    }
}
