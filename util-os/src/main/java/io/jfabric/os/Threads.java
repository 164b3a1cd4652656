package io.jfabric.os;

/** What the providers' own threads have in common. */
public final class Threads {
    private Threads() {}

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
