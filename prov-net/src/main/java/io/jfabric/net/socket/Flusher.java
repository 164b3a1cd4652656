package io.jfabric.net.socket;

import io.jfabric.net.builtin.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/**
 * Has the domain's thread send what the endpoint has left unsent, since a program need not call again once its sends
 * have completed.
 *
 * <p>The device belongs to one thread at a time. While the flusher is idle, that is the endpoint's, which then only
 * reads one word. From a {@link #call} until nothing is left, the two take turns.
 */
final class Flusher {
    private static final Duration SOON = Duration.ofMillis(1);

    /** The pause while the sockets stay full, which means that the kernel has plenty to send. */
    private static final Duration LATER = Duration.ofMillis(10);

    private static final int SPINS = 200;
    private static final long NAP_NANOS = 20_000;

    // Who has the device. Each release pairs with the other thread's next read.
    private static final int IDLE = 0;
    private static final int NOBODY = 1;
    private static final int ENDPOINT = 2;
    private static final int FLUSHER = 3;

    private final AtomicInteger owner = new AtomicInteger();
    private final BooleanSupplier flush;
    private final Runnable soon;
    private final Runnable later;

    /** The endpoint's calls within the device, since a listener calls it again. */
    private int depth;

    private boolean called;

    /** Makes a flusher, whose action sends what it can and tells whether something is left. */
    Flusher(Clock clock, BooleanSupplier flush) {
        this.flush = flush;
        soon = clock.timer(SOON, this::run);
        later = clock.timer(LATER, this::run);
    }

    /** Endpoint: takes the device. */
    void enter() {
        if (depth++ > 0) {
            return;
        }
        for (int tries = 0; owner.getAcquire() != IDLE && !owner.compareAndSet(NOBODY, ENDPOINT); tries++) {
            if (tries < SPINS) {
                Thread.onSpinWait();
            } else {
                LockSupport.parkNanos(NAP_NANOS); // the flusher may need this core
            }
        }
    }

    /** Endpoint: leaves the device. */
    void exit() {
        if (--depth == 0 && owner.getAcquire() == ENDPOINT) {
            owner.setRelease(NOBODY);
        }
    }

    /** Endpoint: says, while it has the device, that something is left to send. */
    void call() {
        owner.setRelease(ENDPOINT);
        called = true;
        soon.run();
    }

    /** Domain's thread: takes a turn, if one is due. */
    void run() {
        if (!owner.compareAndSet(NOBODY, FLUSHER)) {
            if (owner.getAcquire() != IDLE) {
                soon.run();
            }
            return;
        }
        int next = NOBODY;
        try {
            boolean isLeft = flush.getAsBoolean();
            if (called) {
                soon.run(); // so that an endpoint which keeps calling need not wake this thread
            } else if (isLeft) {
                later.run();
            } else {
                next = IDLE;
            }
            called = false;
        } finally {
            owner.setRelease(next);
        }
    }

    /** Endpoint: takes the device for good. */
    void stop() {
        enter();
        owner.setRelease(IDLE);
    }
}
