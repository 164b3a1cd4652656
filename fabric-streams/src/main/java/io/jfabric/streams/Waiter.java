package io.jfabric.streams;

import java.io.IOException;
import java.net.SocketTimeoutException;
import java.nio.channels.ClosedByInterruptException;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/** The wait of one blocking call at a time. The caller holds the loop's lock, and tries its operation again after each pause. */
final class Waiter {
    /** Held for a whole call, so that the calls of several threads do not mix. */
    final ReentrantLock turn = new ReentrantLock();

    private final SharedLoop shared;
    private final Condition ready;
    private final Runnable updateInterest;
    private long start;
    private boolean waits;
    private boolean polls;
    private boolean sleeps;

    Waiter(SharedLoop shared, Runnable updateInterest) {
        this.shared = shared;
        this.updateInterest = updateInterest;
        ready = shared.lock.newCondition();
    }

    void begin() {
        turn.lock();
        shared.lock.lock();
    }

    /** Polls once, or sleeps until the stream is ready. A time-out of 0 is none. */
    @SuppressWarnings("WaitNotInLoop") // the loop is the caller's
    void pause(long timeoutNanos, String what) throws IOException {
        long now = System.nanoTime();
        if (!waits) {
            waits = true;
            start = now;
            polls = shared.tryStartPolling();
        }
        if (timeoutNanos > 0 && now - start >= timeoutNanos) {
            throw new SocketTimeoutException(what + " timed out");
        }
        if (polls && now - start < shared.loop.settings.spinNanos()) {
            shared.lock.unlock();
            StreamLoop.pause(now - start);
            shared.lock.lock();
            shared.poll();
            return;
        }
        stopPolling(false);
        sleeps = true;
        try {
            updateInterest.run();
            shared.wake();
            var _ = ready.awaitNanos(timeoutNanos > 0 ? timeoutNanos - (now - start) : Long.MAX_VALUE);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ClosedByInterruptException();
        } finally {
            sleeps = false;
            updateInterest.run();
        }
    }

    /** Takes word that the call has got somewhere, so that its next pause starts a new wait. */
    void progressed() {
        stopPolling(true);
        waits = false;
    }

    /** Lets the other streams have the lock, during a call that goes on without a pause. */
    void giveWay() {
        if (shared.lock.hasQueuedThreads()) {
            shared.lock.unlock();
            StreamLoop.pause(Long.MAX_VALUE);
            shared.lock.lock();
        }
    }

    private void stopPolling(boolean backSoon) {
        if (polls) {
            polls = false;
            shared.stopPolling(backSoon);
        }
    }

    boolean sleeps() {
        return sleeps;
    }

    void signal() {
        sleeps = false;
        ready.signal();
    }

    void end() {
        progressed();
        if (shared.loop.hasScheduled()) {
            shared.wake();
        }
        shared.lock.unlock();
        turn.unlock();
    }
}
