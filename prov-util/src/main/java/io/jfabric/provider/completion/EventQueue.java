package io.jfabric.provider.completion;

import static java.util.Objects.requireNonNull;

import io.jfabric.CompletionHandler;
import io.jfabric.CompletionQueue;
import io.jfabric.Threading;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The completion queue: drives its endpoints, and hands their entries to handlers outside of any lock. */
public final class EventQueue implements CompletionQueue {
    /** An endpoint, as its queues see it. */
    public interface Producer {
        /** Moves pending work forward, or does nothing if the endpoint is closed. */
        void drive();

        /** Closes the endpoint. */
        void close();
    }

    private static final int MAX_SIZE = 1 << 24;
    private static final long SPIN_NANOS = 50_000;
    private static final long LONGEST_NAP_NANOS = 1_000_000;

    final Guard guard;

    private final EntryRing entries;
    private final EntryView views = new EntryView();
    private final Consumer<EventQueue> onClose;
    private volatile Producer[] producers = {};
    private volatile boolean closed;

    /** Makes an empty queue. */
    public EventQueue(int size, Threading threading, Consumer<EventQueue> onClose) {
        if (size < 1 || size > MAX_SIZE) {
            throw new IllegalArgumentException("a queue's size must be from 1 to " + MAX_SIZE + ", not " + size);
        }
        this.guard = new Guard(threading);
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
        for (Producer producer : producers) {
            producer.drive();
        }
        return dispatch(handler, limit);
    }

    private int dispatch(CompletionHandler handler, int limit) {
        int handled = 0;
        EntryView view = null;
        try {
            for (boolean more = true; more && handled < limit; handled++) {
                ErrorEntry error;
                guard.enter();
                try {
                    if (entries.isEmpty()) {
                        break;
                    }
                    if (view == null) {
                        view = views.claim();
                    }
                    error = entries.removeInto(view);
                    more = !entries.isEmpty();
                } finally {
                    guard.exit();
                }
                if (error == null) {
                    handler.onCompletion(view);
                } else {
                    handler.onError(error);
                }
            }
        } finally {
            if (view != null) {
                view.release();
            }
        }
        return handled;
    }

    @Override
    public int await(CompletionHandler handler, int limit, Duration timeout) throws InterruptedException {
        if (limit < 1) {
            throw new IllegalArgumentException("the limit must be at least 1, not " + limit);
        }
        long patience = TimeUnit.NANOSECONDS.convert(timeout);
        long start = System.nanoTime();
        while (true) {
            int handled = poll(handler, limit);
            if (handled > 0) {
                return handled;
            }
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            long waited = System.nanoTime() - start;
            if (waited >= patience) {
                return 0;
            }
            if (waited > SPIN_NANOS) {
                LockSupport.parkNanos(Math.min(Math.min(waited / 8, LONGEST_NAP_NANOS), patience - waited));
            }
        }
    }

    /** Binds an endpoint, unless it is bound already. */
    public synchronized void attach(Producer producer) {
        checkOpen();
        producers = Stream.concat(Arrays.stream(producers), Stream.of(producer))
                .distinct()
                .toArray(Producer[]::new);
    }

    /** Unbinds an endpoint. */
    public synchronized void detach(Producer producer) {
        producers = Arrays.stream(producers).filter(p -> !p.equals(producer)).toArray(Producer[]::new);
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the completion queue is closed");
        }
    }

    @Override
    public void close() {
        synchronized (this) {
            closed = true;
        }
        for (Producer producer : producers) {
            producer.close();
        }
        onClose.accept(this);
    }
}
