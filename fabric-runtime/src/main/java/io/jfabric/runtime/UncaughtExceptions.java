package io.jfabric.runtime;

import org.jspecify.annotations.Nullable;

/**
 * Ends a job when a thread dies of an exception. While the job is open, that is any thread without a handler of its own.
 * The thread that has joined also counts for a while afterwards, since an exception that leaves its {@code try}
 * statement closes the job before any handler hears of it.
 */
final class UncaughtExceptions {
    private static final long UNWINDING_NANOS = 60_000_000_000L;

    private final Handler ofAll = new Handler(Thread.getDefaultUncaughtExceptionHandler(), 0);
    private final Runnable endJob;
    private volatile boolean isOpen = true;
    private volatile long closedAt;

    private final class Handler implements Thread.UncaughtExceptionHandler {
        final Thread.@Nullable UncaughtExceptionHandler previous;
        private final long afterClose;

        Handler(Thread.@Nullable UncaughtExceptionHandler found, long afterClose) {
            previous = found instanceof Handler earlier && !earlier.owner().isOpen ? earlier.previous : found;
            this.afterClose = afterClose;
        }

        UncaughtExceptions owner() {
            return UncaughtExceptions.this;
        }

        @Override
        public void uncaughtException(Thread thread, Throwable thrown) {
            try {
                if (previous != null) {
                    previous.uncaughtException(thread, thrown);
                } else {
                    System.err.print("Exception in thread \"" + thread.getName() + "\" ");
                    thrown.printStackTrace(System.err);
                }
            } finally {
                if (isOpen || System.nanoTime() - closedAt < afterClose) {
                    endJob.run();
                }
            }
        }
    }

    UncaughtExceptions(Runnable endJob) {
        this.endJob = endJob;
    }

    /** Starts to watch. The calling thread is the one that has joined. */
    void install() {
        Thread joiner = Thread.currentThread();
        joiner.setUncaughtExceptionHandler(new Handler(joiner.getUncaughtExceptionHandler(), UNWINDING_NANOS));
        Thread.setDefaultUncaughtExceptionHandler(ofAll);
    }

    void jobHasClosed() {
        closedAt = System.nanoTime();
        isOpen = false;
        if (ofAll.equals(Thread.getDefaultUncaughtExceptionHandler())) {
            Thread.setDefaultUncaughtExceptionHandler(ofAll.previous);
        }
    }
}
