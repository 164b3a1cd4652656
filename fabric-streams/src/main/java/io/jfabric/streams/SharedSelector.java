package io.jfabric.streams;

import java.io.IOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The one selector in which all {@link StreamSocket}s wait for TCP, so that a stream takes no descriptor but its own. It
 * has no thread. One of the waiting threads selects for all, and wakes another to do so when it leaves.
 */
final class SharedSelector {
    private static @Nullable SharedSelector instance;

    private final Selector selector = Selector.open();
    private final ReentrantLock leading = new ReentrantLock();
    private final SequencedSet<Thread> followers = new LinkedHashSet<>();
    private volatile boolean hasClosedChannels;

    private SharedSelector() throws IOException {}

    /** Registers a channel, which is made non-blocking. */
    static synchronized Entry enter(SocketChannel channel) throws IOException {
        if (instance == null) {
            instance = new SharedSelector();
        }
        return instance.new Entry(channel);
    }

    /** One channel's place. One thread may wait to read, and one to write. */
    final class Entry {
        private final SelectionKey key;
        private final AtomicReference<@Nullable Thread> reader = new AtomicReference<>();
        private final AtomicReference<@Nullable Thread> writer = new AtomicReference<>();

        private Entry(SocketChannel channel) throws IOException {
            key = channel.configureBlocking(false).register(selector, 0, this);
        }

        /** Waits until an operation may be ready, the channel is closed, the thread is interrupted or the time is up. */
        void await(int operation, long nanos) throws IOException {
            Thread self = Thread.currentThread();
            AtomicReference<@Nullable Thread> waiter = operation == SelectionKey.OP_READ ? reader : writer;
            waiter.set(self);
            long start = System.nanoTime();
            try {
                key.interestOpsOr(operation);
                for (long left = nanos;
                        left > 0 && waiter.get() != null && !self.isInterrupted();
                        left = nanos - (System.nanoTime() - start)) {
                    if (leading.isHeldByCurrentThread() || leading.tryLock()) {
                        selector.select(SharedSelector::signal, Math.ceilDiv(left, 1_000_000));
                    } else {
                        follow(self, left);
                    }
                }
            } catch (CancelledKeyException closed) {
                // which the caller's next try shows
            } finally {
                waiter.set(null);
                if (leading.isHeldByCurrentThread()) {
                    leading.unlock();
                }
                handOver();
            }
        }

        private void signal(int operations) {
            if ((operations & SelectionKey.OP_READ) != 0) {
                wake(reader.getAndSet(null));
            }
            if ((operations & SelectionKey.OP_WRITE) != 0) {
                wake(writer.getAndSet(null));
            }
        }

        /** Ends the waits on a channel that has been closed, and lets its descriptor go. */
        void closed() throws IOException {
            signal(SelectionKey.OP_READ | SelectionKey.OP_WRITE);
            hasClosedChannels = true;
            selector.wakeup();
            handOver();
        }
    }

    private static void wake(@Nullable Thread waiter) {
        if (waiter != null && !waiter.equals(Thread.currentThread())) {
            LockSupport.unpark(waiter);
        }
    }

    private static void signal(SelectionKey key) {
        try {
            int operations = key.readyOps();
            key.interestOpsAnd(~operations);
            ((Entry) key.attachment()).signal(operations);
        } catch (CancelledKeyException closed) {
            // whose closer ends its waits
        }
    }

    private void follow(Thread self, long nanos) {
        synchronized (followers) {
            followers.add(self);
        }
        selector.wakeup(); // so that it takes the new interest
        if (leading.isLocked()) {
            LockSupport.parkNanos(this, nanos);
        }
        synchronized (followers) {
            followers.remove(self);
        }
    }

    private void handOver() throws IOException {
        while (hasClosedChannels && leading.tryLock()) {
            try {
                hasClosedChannels = false;
                selector.selectNow(SharedSelector::signal);
            } finally {
                leading.unlock();
            }
        }
        if (!leading.isLocked()) {
            synchronized (followers) {
                wake(followers.isEmpty() ? null : followers.getFirst());
            }
        }
    }
}
