package io.jfabric.provider.waiting;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Something that drives the endpoints bound to it, and on which threads wait: they spin briefly, and then park.
 *
 * <p>No wake-up is lost, because a thread lists itself as a sleeper first, then has each endpoint prepare, and only
 * then looks for the last time. Whatever happens after that look finds it listed.
 */
public abstract class Waitable {
    private static final long SPIN_NANOS = 50_000;

    /** After this much of the spin, the thread that is waited for may be one that needs this core. */
    private static final long YIELD_NANOS = 5_000;

    private static final int POLLS_PER_BACKGROUND_TURN = 64;

    /** An immutable list. For one or two elements, the compiler makes a shorter loop of it than of an array. */
    private record Binding(Producer producer, @Nullable Binding next) {}

    private final String name;
    private final List<Thread> sleepers = new ArrayList<>();
    private final AtomicLong signals = new AtomicLong();
    private volatile long signalsTaken;
    private volatile boolean hasSleepers;

    /** Counts the wakes, since a thread's permit is lost if it waits for a lock on its way to sleep. */
    private final AtomicLong wakes = new AtomicLong();

    private volatile @Nullable Binding bindings;
    private volatile @Nullable Binding background;
    private volatile boolean closed;

    /** Threads may race for this, which only moves a turn. */
    private int untilBackgroundTurn;

    protected Waitable(String name) {
        this.name = name;
    }

    /** Tells whether a wait is over. What the two figures mean is up to its caller. */
    protected abstract boolean isReady(long goal, long mark);

    protected final int drive() {
        checkOpen();
        int work = drive(bindings);
        return background == null || --untilBackgroundTurn > 0 ? work : work + driveBackground();
    }

    private int driveBackground() {
        int work = drive(background);
        untilBackgroundTurn = work > 0 ? 0 : POLLS_PER_BACKGROUND_TURN;
        return work;
    }

    private static int drive(@Nullable Binding first) {
        int work = 0;
        for (Binding binding = first; binding != null; binding = binding.next()) {
            work += binding.producer().drive();
        }
        return work;
    }

    /** Drives the endpoints until {@link #isReady}, and returns {@code false} after a time-out or a signal. */
    @SuppressWarnings("ThreadPriorityCheck") // only the speed depends on the yield
    protected final boolean awaitReady(long goal, long mark, long start, long patience) throws InterruptedException {
        long signalsBefore = signalsTaken;
        for (long lastWork = start; ; ) {
            int work = drive();
            if (isReady(goal, mark)) {
                return true;
            }
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            if (signals.get() != signalsBefore) {
                signalsTaken = signals.get();
                return false;
            }
            long now = System.nanoTime();
            if (now - start >= patience) {
                return false;
            }
            if (work > 0) {
                lastWork = now;
            } else if (now - lastWork < YIELD_NANOS) {
                Thread.onSpinWait();
            } else if (now - lastWork < SPIN_NANOS) {
                Thread.yield();
            } else {
                sleep(goal, mark, signalsBefore, patience - (now - start), now - lastWork);
            }
        }
    }

    /**
     * An endpoint that may fail to wake us is looked at the sooner, the shorter the time for which it has been idle.
     */
    private void sleep(long goal, long mark, long signalsBefore, long patience, long idleNanos) {
        long wakesBefore = wakes.get();
        setSleeping(true);
        try {
            long nanos = prepare(background, prepare(bindings, Long.MAX_VALUE));
            untilBackgroundTurn = 0;
            if (!closed && signals.get() == signalsBefore && !isReady(goal, mark) && wakes.get() == wakesBefore) {
                LockSupport.parkNanos(
                        this, Math.min(patience, nanos == Long.MAX_VALUE ? nanos : Math.min(nanos, idleNanos / 2)));
            }
        } finally {
            setSleeping(false);
        }
    }

    private static long prepare(@Nullable Binding first, long limit) {
        long nanos = limit;
        for (Binding binding = first; binding != null && nanos > 0; binding = binding.next()) {
            nanos = Math.min(nanos, binding.producer().prepareToSleep());
        }
        return nanos;
    }

    private void setSleeping(boolean sleeping) {
        synchronized (sleepers) {
            var _ = sleeping ? sleepers.add(Thread.currentThread()) : sleepers.remove(Thread.currentThread());
            hasSleepers = !sleepers.isEmpty();
        }
    }

    /** Makes the threads that sleep here look again. Any thread may call this. */
    public final void wake() {
        if (hasSleepers) {
            wakes.incrementAndGet();
            synchronized (sleepers) {
                for (int i = 0; i < sleepers.size(); i++) {
                    LockSupport.unpark(sleepers.get(i));
                }
            }
        }
    }

    /** Ends the current waits or, if there is none, the next. */
    public final void signal() {
        signals.incrementAndGet();
        wake();
    }

    /** Binds an endpoint. One in the background is driven by few of the polls while it is idle. */
    public final synchronized void attach(Producer producer, boolean inBackground) {
        checkOpen();
        if (inBackground) {
            background = new Binding(producer, background);
        } else {
            bindings = new Binding(producer, bindings);
        }
        wake();
    }

    /** Unbinds an endpoint. */
    public final synchronized void detach(Producer producer) {
        bindings = without(bindings, producer);
        background = without(background, producer);
    }

    private static @Nullable Binding without(@Nullable Binding first, Producer producer) {
        Binding rest = null;
        for (Producer other : producers(first).reversed()) {
            rest = other.equals(producer) ? rest : new Binding(other, rest);
        }
        return rest;
    }

    private static List<Producer> producers(@Nullable Binding first) {
        List<Producer> all = new ArrayList<>();
        for (Binding binding = first; binding != null; binding = binding.next()) {
            all.add(binding.producer());
        }
        return all;
    }

    protected final void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the " + name + " is closed");
        }
    }

    /** Closes the bound endpoints, and ends all waits with an exception. */
    protected final void shutDown() {
        synchronized (this) {
            closed = true;
        }
        wake();
        producers(bindings).forEach(Producer::close);
    }
}
