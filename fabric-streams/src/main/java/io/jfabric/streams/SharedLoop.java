package io.jfabric.streams;

import io.jfabric.Threading;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A loop that blocking streams share, under a lock. A thread that waits drives it for a moment itself, which spares it a wake-up.
 * The loop's own thread watches the sockets, and the fabrics too unless a waiting thread has just done so.
 */
final class SharedLoop {
    /** The longest that the other streams are left to a thread which has been polling for its own. */
    private static final long NAP_NANOS = 1_000_000;

    private static final SharedLoop[] ALL =
            new SharedLoop[Math.clamp(Runtime.getRuntime().availableProcessors() / 4, 1, 8)];
    private static int next;

    final ReentrantLock lock = new ReentrantLock();
    final StreamLoop loop;
    private boolean hasPoller;
    private long lastPoll = System.nanoTime() - NAP_NANOS;

    /** Starts a loop, which lasts as long as the process. */
    SharedLoop(StreamSettings settings) throws IOException {
        loop = new StreamLoop(settings, Threading.SAFE);
        Thread.ofPlatform()
                .name("jfabric-streams")
                .daemon()
                .inheritInheritableThreadLocals(false)
                .start(this::serve);
    }

    /** Returns the loops in turn. */
    static synchronized SharedLoop next() throws IOException {
        next = (next + 1) % ALL.length;
        if (ALL[next] == null) {
            ALL[next] = new SharedLoop(StreamSettings.of(Map.of()));
        }
        return ALL[next];
    }

    private void serve() {
        while (true) {
            try {
                loop.sleep(work());
            } catch (IOException | RuntimeException | OutOfMemoryError e) {
                System.getLogger("io.jfabric.streams")
                        .log(Level.WARNING, "the thread of blocking streams has failed, and goes on", e);
                LockSupport.parkNanos(100 * NAP_NANOS);
            }
        }
    }

    private long work() {
        lock.lock();
        try {
            loop.pollFabrics();
            loop.dispatchSockets();
            loop.dispatchStreams();
            boolean naps = hasPoller || System.nanoTime() - lastPoll < NAP_NANOS;
            return Math.min(loop.prepareToSleep(!naps), naps ? NAP_NANOS : Long.MAX_VALUE);
        } finally {
            lock.unlock();
        }
    }

    /** Makes the caller the one thread that polls, unless there is one. This and the following need the lock. */
    boolean tryStartPolling() {
        boolean free = !hasPoller;
        hasPoller = true;
        return free;
    }

    void poll() {
        loop.pollFabrics();
        loop.dispatchStreams();
    }

    /** Ends that, for a thread that is likely to be back soon or one that goes to sleep. */
    void stopPolling(boolean backSoon) {
        hasPoller = false;
        lastPoll = System.nanoTime() - (backSoon ? 0 : NAP_NANOS);
    }

    /** Has the loop's thread look at the sockets and timers again, and at the fabrics if nobody else does. */
    void wake() {
        loop.wakeup();
    }
}
