package io.jfabric.streams;

import java.util.Comparator;
import java.util.TreeSet;

/** The actions that a loop is to run later. */
final class Timers {
    private final TreeSet<Timer> pending =
            new TreeSet<>(Comparator.<Timer>comparingLong(timer -> timer.due).thenComparingLong(timer -> timer.number));
    private final long origin = System.nanoTime();
    private long made;

    /** One action. */
    final class Timer {
        private final long due;
        private final long number = made++;
        private final Runnable action;

        private Timer(long due, Runnable action) {
            this.due = due;
            this.action = action;
        }

        void cancel() {
            pending.remove(this);
        }
    }

    Timer after(long nanos, Runnable action) {
        Timer timer = new Timer(System.nanoTime() - origin + nanos, action);
        pending.add(timer);
        return timer;
    }

    /** Returns the nanoseconds until the next action, which are not positive if it is due. */
    long nanosToNext() {
        return pending.isEmpty() ? Long.MAX_VALUE : pending.first().due - (System.nanoTime() - origin);
    }

    void runDue() {
        while (nanosToNext() <= 0) {
            pending.removeFirst().action.run();
        }
    }
}
