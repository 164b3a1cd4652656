package io.jfabric.os;

import java.util.Queue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Actions that one thread is to run later. Any thread may schedule one. */
public final class Timers {
    /** An action that can be scheduled again once it has begun. */
    public final class Timer {
        private final AtomicBoolean scheduled = new AtomicBoolean();
        private final long pauseNanos;
        private volatile @Nullable Runnable action;
        private long due;

        private Timer(long pauseNanos, Runnable action) {
            this.pauseNanos = pauseNanos;
            this.action = action;
        }

        /** Has the action run after its pause, unless it is already due to run. This allocates nothing. */
        public void schedule() {
            if (scheduled.get() || scheduled.getAndSet(true)) {
                return;
            }
            due = System.nanoTime() + pauseNanos;
            try {
                pending.add(this);
            } catch (OutOfMemoryError e) {
                scheduled.set(false);
                throw e;
            }
            onSchedule.run();
        }

        /** Keeps the action from ever running again. */
        public void cancel() {
            action = null;
        }
    }

    private final Queue<Timer> pending = new PriorityBlockingQueue<>(4, (a, b) -> Long.signum(a.due - b.due));
    private final Runnable onSchedule;

    /** The action that has been started, and has run out of memory. */
    private @Nullable Runnable unfinished;

    /** Starts with no action. Whoever schedules one then runs {@code onSchedule}, which can wake the thread. */
    public Timers(Runnable onSchedule) {
        this.onSchedule = onSchedule;
    }

    /** Returns a timer that has not been scheduled. */
    public Timer timer(long pauseNanos, Runnable action) {
        return new Timer(pauseNanos, action);
    }

    /** Schedules an action. */
    public Timer after(long pauseNanos, Runnable action) {
        Timer timer = timer(pauseNanos, action);
        timer.schedule();
        return timer;
    }

    /** Returns the nanoseconds until the next action, which are not positive if it is due; or {@link Long#MAX_VALUE}. */
    public long nanosToNext() {
        Timer next;
        while ((next = pending.peek()) != null && next.action == null) {
            pending.remove(next);
        }
        return unfinished != null ? 0 : next == null ? Long.MAX_VALUE : next.due - System.nanoTime();
    }

    /** Runs the actions that are due. If one runs out of memory, the next call runs it again. */
    public void runDue() {
        while (nanosToNext() <= 0) {
            Runnable action = unfinished;
            unfinished = null;
            if (action == null) {
                Timer timer = pending.remove();
                timer.scheduled.set(false);
                action = timer.action;
            }
            run(action);
        }
    }

    private void run(@Nullable Runnable action) {
        try {
            if (action != null) {
                action.run();
            }
        } catch (OutOfMemoryError e) {
            unfinished = action;
            throw e;
        }
    }
}
