package io.jfabric.examples;

import io.jfabric.AtomicOperator;
import io.jfabric.Datatype;
import io.jfabric.runtime.Job;
import io.jfabric.runtime.Values;
import io.jfabric.runtime.Window;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A hash table that is spread over all ranks, in a window. A rank inserts and looks up keys wherever they lie, with no help
 * from their owner. The table counts how often each key has been inserted.
 */
public final class HashTable {
    private static final int SLOTS_PER_RANK = 1024;
    private static final int KEYS = 500;
    /** What a slot holds until a key takes it. The key's count lies in the next element. */
    private static final long EMPTY = 0;

    private final Window window;
    private final int slots;

    private HashTable(Window window, int ranks) {
        this.window = window;
        slots = ranks * SLOTS_PER_RANK;
    }

    public static void main(String[] arguments) {
        try (Job job = Job.join();
                Window window = job.world().allocateWindow(2 * SLOTS_PER_RANK, Datatype.INT64)) {
            HashTable table = new HashTable(window, job.size());
            for (long key = 1; key <= KEYS; key++) {
                if (key % (job.rank() + 1) == 0) {
                    table.insert(key);
                }
            }
            window.fence();
            for (long key = 1; key <= KEYS + 10; key++) {
                long expected = key > KEYS ? 0 : divisors(key, job.size());
                if (table.count(key) != expected) {
                    throw new IllegalStateException("the key " + key + " should have the count " + expected);
                }
            }
            if (job.rank() == 0) {
                IO.println("hashtable: " + job.size() + " ranks have counted " + KEYS + " keys");
            }
        }
    }

    private static long divisors(long number, int greatest) {
        return IntStream.rangeClosed(1, greatest)
                .filter(divisor -> number % divisor == 0)
                .count();
    }

    /** Takes the first slot that is empty or has this key. Of several ranks that want an empty one, just one gets it. */
    private void insert(long key) {
        for (int slot = firstSlotOf(key); ; slot = (slot + 1) % slots) {
            long found = window.compareAndSwap(EMPTY, key, ownerOf(slot), indexOf(slot));
            if (found == EMPTY || found == key) {
                window.accumulate(Values.of(new long[] {1}), AtomicOperator.SUM, ownerOf(slot), indexOf(slot) + 1);
                return;
            }
        }
    }

    private long count(long key) {
        long[] entry = new long[2];
        for (int slot = firstSlotOf(key); ; slot = (slot + 1) % slots) {
            window.get(Values.of(entry), ownerOf(slot), indexOf(slot));
            window.flush(ownerOf(slot));
            if (entry[0] == EMPTY || entry[0] == key) {
                return entry[1];
            }
        }
    }

    private int firstSlotOf(long key) {
        return new SplittableRandom(key).nextInt(slots);
    }

    private static int ownerOf(int slot) {
        return slot / SLOTS_PER_RANK;
    }

    private static long indexOf(int slot) {
        return 2L * (slot % SLOTS_PER_RANK);
    }
}
