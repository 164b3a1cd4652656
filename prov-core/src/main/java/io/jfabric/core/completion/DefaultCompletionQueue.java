package io.jfabric.core.completion;

import static java.util.Objects.requireNonNull;

import io.jfabric.CompletionHandler;
import io.jfabric.CompletionQueue;
import io.jfabric.WaitObject;
import io.jfabric.core.waiting.WaitEvents;
import io.jfabric.core.waiting.Waitable;
import io.jfabric.os.SocketLoop;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The completion queue: drives its endpoints, and hands their entries to handlers outside of any lock. */
public final class DefaultCompletionQueue extends Waitable implements CompletionQueue {
    private static final int MAX_SIZE = 1 << 24;

    final Guard guard;
    private final EntryRing entries;
    private final Consumer<DefaultCompletionQueue> onClose;

    /** Makes an empty queue, which has a lock if more than one thread may use it. */
    public DefaultCompletionQueue(int size, boolean locks, SocketLoop relay, Consumer<DefaultCompletionQueue> onClose) {
        super("completion queue", relay);
        if (size < 1 || size > MAX_SIZE) {
            throw new IllegalArgumentException("a queue's size must be from 1 to " + MAX_SIZE + ", not " + size);
        }
        this.guard = new Guard(locks);
        this.entries = new EntryRing(size);
        this.onClose = onClose;
    }

    /** Returns where an endpoint adds entries, while it holds its {@link Guard}. */
    public EntryRing entries() {
        return entries;
    }

    @Override
    public int poll(CompletionHandler handler, int limit) {
        requireNonNull(handler, "handler");
        if (limit < 0) {
            throw new IllegalArgumentException("the limit is negative: " + limit);
        }
        checkOpen();
        // The queued entries go first, which leaves the short path free. These looks need no lock.
        int handled = entries.isEmpty() ? 0 : dispatch(handler, limit);
        handled += pollEndpoints(handler, limit - handled);
        return entries.isEmpty() ? handled : handled + dispatch(handler, limit - handled);
    }

    private int dispatch(CompletionHandler handler, int limit) {
        int handled = 0;
        for (boolean more = limit > 0; more; more &= ++handled < limit) {
            Entry entry;
            guard.enter();
            try {
                if (entries.isEmpty()) {
                    break;
                }
                entry = entries.lend();
                more = !entries.isEmpty();
            } finally {
                guard.exit();
            }
            entry.handTo(handler);
        }
        return handled;
    }

    @Override
    public int await(CompletionHandler handler, int limit, Duration timeout) throws InterruptedException {
        if (limit < 1) {
            throw new IllegalArgumentException("the limit must be at least 1, not " + limit);
        }
        long patience = TimeUnit.NANOSECONDS.convert(timeout);
        int handled = poll(handler, limit);
        if (handled > 0) {
            return handled;
        }
        WaitEvents.Wait event = WaitEvents.start();
        long start = System.nanoTime();
        long signalsBefore = signalsTaken();
        for (long lastWork = 0; handled == 0; handled = poll(handler, limit)) {
            lastWork = pause(0, 0, signalsBefore, start, patience, lastWork);
            if (lastWork == OVER) {
                break;
            }
        }
        WaitEvents.finish(event, handled > 0);
        return handled;
    }

    @Override
    public WaitObject openWaitObject() {
        return newWaitObject();
    }

    @Override
    protected boolean isReady(long goal, long mark) {
        guard.enter();
        try {
            return !entries.isEmpty();
        } finally {
            guard.exit();
        }
    }

    @Override
    public void close() {
        shutDown();
        onClose.accept(this);
    }
}
