package io.jfabric.provider.completion;

import static java.util.Objects.requireNonNull;

import io.jfabric.CompletionHandler;
import io.jfabric.CompletionQueue;
import io.jfabric.Threading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The completion queue: drives its endpoints, and hands their entries to handlers outside of any lock. */
public final class EventQueue implements CompletionQueue {
    /** An endpoint, as its queues see it. */
    public interface Producer {
        /** Moves pending work forward, or does nothing if the endpoint is closed. */
        void drive();

        /** Closes the endpoint. */
        void close();
    }

    /** An immutable list. For one or two elements, the compiler makes a shorter loop of it than of an array. */
    private record Binding(Producer producer, @Nullable Binding next) {}

    private static final int MAX_SIZE = 1 << 24;
    private static final long SPIN_NANOS = 50_000;
    private static final long LONGEST_NAP_NANOS = 1_000_000;

    final Guard guard;

    private final EntryRing entries;

    private final Consumer<EventQueue> onClose;
    private volatile @Nullable Binding bindings;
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
        for (Binding binding = bindings; binding != null; binding = binding.next()) {
            binding.producer().drive();
        }
        return dispatch(handler, limit);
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
        if (!producers().contains(producer)) {
            bindings = new Binding(producer, bindings);
        }
    }

    /** Unbinds an endpoint. */
    public synchronized void detach(Producer producer) {
        Binding rest = null;
        for (Producer other : producers().reversed()) {
            rest = other.equals(producer) ? rest : new Binding(other, rest);
        }
        bindings = rest;
    }

    private List<Producer> producers() {
        List<Producer> all = new ArrayList<>();
        for (Binding binding = bindings; binding != null; binding = binding.next()) {
            all.add(binding.producer());
        }
        return all;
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
        producers().forEach(Producer::close);
        onClose.accept(this);
    }
}
