package io.jfabric.os;

import java.time.Duration;

/** What jfabric's own threads have in common. */
public final class Threads {
    private Threads() {}

    /** Returns a daemon that has not been started, and that has none of the caller's inheritable thread-locals. */
    public static Thread daemon(String name, Runnable task) {
        return Thread.ofPlatform()
                .name(name)
                .daemon()
                .inheritInheritableThreadLocals(false)
                .unstarted(task);
    }

    /** Waits for a thread for at most some time, and tells whether it has ended. An interrupt is kept for later. */
    public static boolean join(Thread thread, Duration longest) {
        boolean interrupted = false;
        long end = System.nanoTime() + longest.toNanos();
        for (long left; thread.isAlive() && (left = end - System.nanoTime()) > 0; ) {
            try {
                boolean _ = thread.join(Duration.ofNanos(left));
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return !thread.isAlive();
    }

    /** Waits for a thread that has been told to end. An interrupt is kept for later. */
    public static void join(Thread thread) {
        while (!join(thread, Duration.ofDays(1))) {}
    }
}
