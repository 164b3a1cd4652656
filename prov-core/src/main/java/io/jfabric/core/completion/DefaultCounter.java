package io.jfabric.core.completion;

import io.jfabric.Counter;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.core.waiting.WaitEvents;
import io.jfabric.core.waiting.Waitable;
import io.jfabric.os.SocketLoop;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** The counter. Endpoints with different guards may share one, so under locks its additions are atomic. */
public final class DefaultCounter extends Waitable implements Counter {
    private final AtomicLong successes = new AtomicLong();
    private final AtomicLong failures = new AtomicLong();
    private final boolean shared;
    private final Consumer<DefaultCounter> onClose;

    /** The number of failures that the application has been told. */
    private volatile long reported;

    /** Makes a counter at zero, which more than one thread may use if it is {@code shared}. */
    public DefaultCounter(boolean shared, SocketLoop relay, Consumer<DefaultCounter> onClose) {
        super("counter", relay);
        this.shared = shared;
        this.onClose = onClose;
    }

    /** Counts the end of an operation. Its endpoint wakes the waiters. */
    public void count(boolean success) {
        AtomicLong count = success ? successes : failures;
        if (shared) {
            count.incrementAndGet();
        } else {
            count.setPlain(count.getPlain() + 1);
        }
    }

    @Override
    public long value() {
        drive();
        return successes.get();
    }

    @Override
    public long errors() {
        drive();
        long count = failures.get();
        reported = count;
        return count;
    }

    @Override
    public void add(long amount) {
        checkOpen();
        successes.addAndGet(amount);
        wake();
    }

    @Override
    public void set(long value) {
        checkOpen();
        successes.set(value);
        wake();
    }

    @Override
    public void addErrors(long amount) {
        checkOpen();
        failures.addAndGet(amount);
        wake();
    }

    @Override
    public void setErrors(long value) {
        checkOpen();
        failures.set(value);
        reported = value;
        wake();
    }

    @Override
    public boolean await(long threshold, Duration timeout) throws InterruptedException {
        WaitEvents.Wait event = WaitEvents.start();
        boolean isReady = awaitReady(threshold, reported, System.nanoTime(), TimeUnit.NANOSECONDS.convert(timeout));
        WaitEvents.finish(event, isReady);
        if (!isReady) {
            return false;
        }
        if (successes.get() < threshold) {
            throw new FabricException(
                    Errno.EAVAIL, "the counter's errors have come to " + errors() + "; read the completion queue");
        }
        return true;
    }

    @Override
    protected boolean isReady(long threshold, long knownFailures) {
        return successes.get() >= threshold || failures.get() != knownFailures;
    }

    @Override
    public void close() {
        shutDown();
        onClose.accept(this);
    }
}
