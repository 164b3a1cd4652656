package io.jfabric.core.waiting;

import io.jfabric.CompletionHandler;
import io.jfabric.WaitObject;
import io.jfabric.os.SocketLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Something that drives the endpoints bound to it, and on which threads wait: they spin briefly, and then sleep.
 *
 * <p>No wake-up is lost, because a thread lists itself as a sleeper first, then has each endpoint prepare, and only
 * then looks for the last time. Whatever happens after that look finds it listed.
 */
public abstract class Waitable {
    /** What {@link #pause} returns after a time-out or a signal. */
    protected static final long OVER = -1;

    private static final long SPIN_NANOS = 50_000;

    /** After this much of the spin, the thread that is waited for may be one that needs this core. */
    private static final long YIELD_NANOS = 5_000;

    private static final int POLLS_PER_BACKGROUND_TURN = 64;

    /** An immutable list. For one or two elements, the compiler makes a shorter loop of it than of an array. */
    private record Binding(Producer producer, @Nullable Binding next) {}

    private final String name;
    private final Sleepers sleepers;
    private final AtomicLong signals = new AtomicLong();
    private volatile long signalsTaken;

    private volatile @Nullable Binding bindings;
    private volatile @Nullable Binding background;
    private volatile boolean closed;

    /** Threads may race for this, which only moves a turn. */
    private int untilBackgroundTurn;

    /** Whether an endpoint has had work since the last pause. Threads may race for this, which only moves a sleep. */
    private boolean worked;

    /** Makes one without endpoints, whose name says what it is. */
    protected Waitable(String name, SocketLoop relay) {
        sleepers = new Sleepers(relay);
        this.name = name;
    }

    /** Tells whether a wait is over. What the two figures mean is up to its caller. */
    protected abstract boolean isReady(long goal, long mark);

    /** Drives the endpoints. */
    protected final void drive() {
        checkOpen();
        if (drive(bindings) > 0) {
            noteWork();
        }
        driveBackgroundIfDue();
    }

    /** Drives the endpoints for a queue's poll, and returns how many completions they have handed over themselves. */
    protected final int pollEndpoints(CompletionHandler handler, int limit) {
        int handled = 0;
        Binding first = bindings;
        if (first != null) {
            handled = first.producer().poll(this, handler, limit); // outside the loop, which few queues need
            for (Binding binding = first.next(); binding != null; binding = binding.next()) {
                handled += binding.producer().poll(this, handler, limit - handled);
            }
        }
        driveBackgroundIfDue();
        return handled;
    }

    /** Keeps the waiters spinning a while longer. */
    public final void noteWork() {
        worked = true;
    }

    private void driveBackgroundIfDue() {
        if (background != null && --untilBackgroundTurn <= 0) {
            boolean busy = drive(background) > 0;
            untilBackgroundTurn = busy ? 0 : POLLS_PER_BACKGROUND_TURN;
            worked |= busy;
        }
    }

    private static int drive(@Nullable Binding first) {
        int work = 0;
        for (Binding binding = first; binding != null; binding = binding.next()) {
            work += binding.producer().drive();
        }
        return work;
    }

    /** Drives the endpoints until {@link #isReady}, and returns {@code false} after a time-out or a signal. */
    protected final boolean awaitReady(long goal, long mark, long start, long patience) throws InterruptedException {
        long signalsBefore = signalsTaken;
        for (long lastWork = 0;
                lastWork != OVER;
                lastWork = pause(goal, mark, signalsBefore, start, patience, lastWork)) {
            drive();
            if (isReady(goal, mark)) {
                return true;
            }
        }
        return false;
    }

    /** Returns what a wait that begins now gives to {@link #pause}. */
    protected final long signalsTaken() {
        return signalsTaken;
    }

    /**
     * Spins, yields or sleeps between two looks of a wait.
     *
     * @param lastWork when the endpoints last had work, in nanoseconds from the start
     * @return the same for the next pause, or {@link #OVER}
     */
    @SuppressWarnings("ThreadPriorityCheck") // only the speed depends on the yield
    protected final long pause(long goal, long mark, long signalsBefore, long start, long patience, long lastWork)
            throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        if (signals.get() != signalsBefore) {
            signalsTaken = signals.get();
            return OVER;
        }
        long now = System.nanoTime() - start;
        if (now >= patience) {
            return OVER;
        }
        if (worked) {
            worked = false;
            return now;
        }
        if (now - lastWork < YIELD_NANOS) {
            Thread.onSpinWait();
        } else if (now - lastWork < SPIN_NANOS) {
            Thread.yield();
        } else {
            sleep(goal, mark, signalsBefore, patience - now, now - lastWork);
        }
        return lastWork;
    }

    /** An endpoint that may fail to wake us is looked at the sooner, the shorter the time for which it has been idle. */
    private void sleep(long goal, long mark, long signalsBefore, long patience, long idleNanos) {
        long wakesBefore = sleepers.enlist();
        try {
            long nanos = prepareToSleep();
            if (nanos > 0 && !closed && signals.get() == signalsBefore && !isReady(goal, mark)) {
                sleepers.block(
                        wakesBefore,
                        Math.min(patience, nanos == Long.MAX_VALUE ? nanos : Math.min(nanos, idleNanos / 2)));
            }
        } finally {
            sleepers.delist();
        }
    }

    /** Has every endpoint prepare, and returns the most nanoseconds for which they can be relied on to wake us. */
    final long prepareToSleep() {
        untilBackgroundTurn = 0;
        return prepare(background, prepare(bindings, Long.MAX_VALUE));
    }

    /** Opens a wait object, for a wait that is over when {@link #isReady} says so with no goal. */
    protected final synchronized WaitObject newWaitObject() {
        checkOpen();
        return sleepers.openWaitObject(this);
    }

    private static long prepare(@Nullable Binding first, long limit) {
        long nanos = limit;
        for (Binding binding = first; binding != null && nanos > 0; binding = binding.next()) {
            nanos = Math.min(nanos, binding.producer().prepareToSleep());
        }
        return nanos;
    }

    /** Makes the threads that sleep here look again. Any thread may call this. */
    public final void wake() {
        sleepers.wake();
    }

    /** Ends the current waits or, if there is none, the next. */
    public final void signal() {
        signals.incrementAndGet();
        wake();
    }

    /** Binds an endpoint. One in the background is driven by few of the polls while it is idle. */
    public final synchronized void attach(Producer producer, boolean inBackground) {
        checkOpen();
        sleepers.watch(producer);
        if (inBackground) {
            background = new Binding(producer, background);
        } else {
            bindings = new Binding(producer, bindings);
        }
        wake();
    }

    /** Stops sleeping on an endpoint's descriptors, before it closes them. */
    public final void unwatch(Producer producer) {
        sleepers.unwatch(producer);
    }

    /** Unbinds an endpoint. */
    public final synchronized void detach(Producer producer) {
        unwatch(producer);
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

    /** Throws if this has been closed. */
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
        sleepers.close();
        producers(bindings).forEach(Producer::close);
    }
}
