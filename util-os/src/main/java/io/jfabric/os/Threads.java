package io.jfabric.os;

import java.time.Duration;

/** What the providers' own threads have in common. */
public final class Threads {
    private Threads() {}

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
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
