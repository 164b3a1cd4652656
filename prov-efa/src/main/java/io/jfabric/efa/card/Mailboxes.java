package io.jfabric.efa.card;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Sorts the completions of a shared queue pair. Whichever endpoint polls the card leaves the other's completions in its mailbox, and
 * wakes it. A mailbox is bounded by the depths of the queues, since its entries still hold their buffers.
 */
final class Mailboxes {
    private final Completions completions;
    private final @Nullable ReentrantLock lock;
    private final Mailbox[] boxes = {new Mailbox(), new Mailbox()};
    private final Completions.Entry[] unsorted = Completions.newBatch();
    private final Deque<Completions.Entry> spare = new ArrayDeque<>();

    Mailboxes(Completions completions, boolean needsLocks) {
        this.completions = completions;
        lock = needsLocks ? new ReentrantLock() : null;
    }

    Mailbox open(int place, Runnable wake) {
        boxes[place].wake = wake;
        return boxes[place];
    }

    private void lock() {
        if (lock != null) {
            lock.lock();
        }
    }

    private void unlock() {
        if (lock != null) {
            lock.unlock();
        }
    }

    /** One endpoint's completions. */
    final class Mailbox {
        private final Deque<Completions.Entry> entries = new ArrayDeque<>();
        private volatile Runnable wake = () -> {};

        /** What answers this endpoint's packets once it has closed. The other endpoint runs it. */
        private volatile @Nullable Runnable answerer;

        int read(Completions.Entry[] batch) {
            Mailbox other = other();
            boolean posted;
            int count = 0;
            lock();
            try {
                int before = other.entries.size();
                while (answerer == null && sort() == Completions.BATCH && entries.isEmpty()) {
                    // a caller that finds nothing may sleep, and an interrupt comes only for new completions
                }
                posted = before == 0 && !other.entries.isEmpty();
                for (; count < batch.length && !entries.isEmpty(); count++) {
                    spare.push(batch[count]);
                    batch[count] = entries.remove();
                }
            } finally {
                unlock();
            }
            Runnable inItsPlace = other.answerer;
            if (inItsPlace == null) {
                if (posted) {
                    other.wake.run();
                }
            } else if (answerer == null) {
                inItsPlace.run();
            }
            return count;
        }

        private Mailbox other() {
            return boxes[equals(boxes[0]) ? 1 : 0];
        }

        private int sort() {
            int count = completions.read(unsorted);
            for (int i = 0; i < count; i++) {
                Completions.Entry entry = unsorted[i];
                boxes[Seat.placeOf(entry.isReceive ? entry.data : entry.id)].entries.add(entry);
                unsorted[i] = spare.isEmpty() ? new Completions.Entry() : spare.pop();
            }
            return count;
        }

        /** The library has no lock round the arming of a queue. */
        long prepareToSleep() {
            lock();
            try {
                return entries.isEmpty() ? completions.prepareToSleep() : 0;
            } finally {
                unlock();
            }
        }

        /** Leaves this mailbox to the other endpoint, which runs an action at each of its polls. */
        void close(Runnable action) {
            answerer = action;
            other().wake.run();
        }
    }
}
