package io.jfabric.runtime.collective;

import io.jfabric.CompletionQueue;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.WaitObject;
import io.jfabric.os.Threads;
import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.locks.LockSupport;

/**
 * The thread that polls while the application does not. It naps for as long as it sees the application poll, so that
 * a busy program has the endpoint and its locks to itself. Otherwise it serves, and sleeps in the kernel when there is no work.
 */
final class ProgressThread {
    private static final long SHORT_NAP_NANOS = 500_000;
    private static final long LONG_NAP_NANOS = 10_000_000;
    private static final int SHORT_NAPS = 200;
    private static final long SPIN_NANOS = 50_000;

    /** Time for a call that has woken this thread to return, in case the kernel has given this thread the caller's core. */
    private static final long COURTESY_NANOS = 100_000;

    /** The requests and windows that want progress soon. */
    int clients;

    private final Messenger messenger;
    private final WaitObject events;
    private final Selector selector;
    private final Thread thread = Threads.daemon("jfabric-job", this::run);

    /** The count of the application's polls when it last went to sleep. */
    private volatile long wantedAt = -1;

    private volatile boolean isHurried;
    private volatile boolean isStopped;

    /** Whether the thread keeps time for the messenger's checks. The lock guards this. */
    private boolean checks;

    ProgressThread(Messenger messenger, CompletionQueue completions) {
        this.messenger = messenger;
        events = completions.openWaitObject();
        try {
            selector = Selector.open();
            events.channel().register(selector, SelectionKey.OP_READ);
        } catch (IOException e) {
            throw new FabricException(
                    Errno.EMFILE,
                    "cannot start the job's progress: " + e.getMessage(),
                    "raise the limit on open files (ulimit -n)",
                    e);
        }
    }

    void start() {
        thread.start();
    }

    /** Takes word of a request or a window, and shortens the naps. */
    void addClient() {
        clients++;
        hurry();
    }

    private void hurry() {
        if (!isHurried) {
            isHurried = true;
            LockSupport.unpark(thread);
        }
    }

    /** Takes word that one of the application's threads goes to sleep, and whether that was the last to poll. */
    void takeOver(boolean atOnce) {
        hurry();
        if (atOnce && wantedAt != messenger.waits.polls()) {
            wantedAt = messenger.waits.polls();
            LockSupport.unpark(thread);
        }
        if (!checks) {
            checks = true;
            selector.wakeup();
        }
    }

    private void run() {
        try (selector;
                events) {
            for (long seen = -1, naps = 0; !isStopped; ) {
                long polls = messenger.waits.polls();
                if (polls == seen || polls == wantedAt) {
                    serve(polls);
                } else {
                    seen = polls;
                    LockSupport.parkNanos(isHurried ? SHORT_NAP_NANOS : LONG_NAP_NANOS);
                    if (++naps % SHORT_NAPS == 0 && isHurried) { // a racy look, which costs one long nap at worst
                        isHurried = clients > 0 || !messenger.waits.sleepers.isEmpty();
                    }
                }
            }
        } catch (IOException | RuntimeException | Error e) {
            messenger.lock.lock();
            try {
                messenger.abort(e);
            } finally {
                messenger.lock.unlock();
            }
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // only the speed depends on the yield
    private void serve(long polls) throws IOException {
        for (long lastWork = System.nanoTime() - SPIN_NANOS; messenger.waits.polls() == polls && !isStopped; ) {
            int work = 0;
            long longest;
            long calls;
            messenger.lock.lock();
            try {
                if (messenger.isUsable()) {
                    work = messenger.endpoint.progress() + messenger.poll();
                }
                checks = !messenger.waits.sleepers.isEmpty();
                calls = messenger.events;
                longest = checks ? Messenger.CHECK_MILLIS : 0;
                if (checks && messenger.isUsable()) {
                    messenger.checkIfDue();
                }
            } finally {
                messenger.lock.unlock();
            }
            if (work > 0) {
                lastWork = System.nanoTime();
            } else if (System.nanoTime() - lastWork < SPIN_NANOS) {
                Thread.yield();
            } else if (events.tryWait()) {
                selector.select(_ -> {}, longest);
                var _ = Thread.interrupted(); // only closing ends this thread
                if (messenger.events != calls && !checks) { // a racy look
                    LockSupport.parkNanos(COURTESY_NANOS);
                }
            }
        }
    }

    void stop() {
        isStopped = true;
        LockSupport.unpark(thread);
        selector.wakeup();
    }

    void join() {
        Threads.join(thread);
    }
}
