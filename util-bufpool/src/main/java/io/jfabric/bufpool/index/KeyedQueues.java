package io.jfabric.bufpool.index;

import java.util.Arrays;
import java.util.function.IntPredicate;

/**
 * First-in, first-out queues of small integer ids, one for each pair of a tag and a source. Every method but one takes
 * constant time, apart from growth. An id is in at most one queue.
 *
 * <p>A hash table with linear probing holds the head of each queue that is not empty. The queues are circular, doubly
 * linked lists in one array. Nothing here is a reference, so the collector's barriers never run.
 */
public final class KeyedQueues {
    public static final int NONE = -1;

    private static final int FIRST_SLOTS = 16;

    private static final int TAG = 0;
    private static final int SOURCE = 1;
    private static final int HEAD = 2;
    private static final int WORDS = 3;

    /** A slot's words lie together, so that a look-up in a large table misses the cache once. */
    private long[] slots = emptySlots(FIRST_SLOTS);

    private int mask = FIRST_SLOTS - 1;
    private int keyCount;

    /** For each id, the next and the previous in its queue. */
    private int[] links = new int[2 * FIRST_SLOTS];

    /** Makes a table without queues. */
    public KeyedQueues() {}

    public boolean isEmpty() {
        return keyCount == 0;
    }

    /** Returns the oldest id of a queue, or {@link #NONE}. */
    public int first(long tag, long source) {
        return keyCount == 0 ? NONE : head(slotOf(tag, source));
    }

    /** Returns the id after another in the queue that starts with {@code first}, or {@link #NONE}. */
    public int after(int id, int first) {
        return links[2 * id] == first ? NONE : links[2 * id];
    }

    /** Makes room for an id in a new queue, so that adding it needs no memory. */
    public void reserve(int id) {
        if (2 * id >= links.length) {
            links = Arrays.copyOf(links, 4 * id);
        }
        if (keyCount >= mask / 2) {
            grow();
        }
    }

    public void add(long tag, long source, int id) {
        reserve(id);
        int slot = slotOf(tag, source);
        int head = head(slot);
        if (head != NONE) {
            link(links[2 * head + 1], id);
            link(id, head);
            return;
        }
        link(id, id);
        put(slot, tag, source, id);
        keyCount++;
    }

    /** Moves the newest id of a queue ahead of the first that should come after it. That takes a step for each before it. */
    public void moveUp(long tag, long source, int id, IntPredicate comesLater) {
        int slot = slotOf(tag, source);
        int place = head(slot);
        while (place != id && !comesLater.test(place)) {
            place = links[2 * place];
        }
        if (place == id) {
            return;
        }
        link(links[2 * id + 1], links[2 * id]);
        link(links[2 * place + 1], id);
        link(id, place);
        if (head(slot) == place) {
            slots[WORDS * slot + HEAD] = id;
        }
    }

    public void remove(long tag, long source, int id) {
        int slot = slotOf(tag, source);
        int next = links[2 * id];
        if (next == id) {
            vacate(slot);
            return;
        }
        link(links[2 * id + 1], next);
        if (head(slot) == id) {
            slots[WORDS * slot + HEAD] = next;
        }
    }

    private void link(int earlier, int later) {
        links[2 * earlier] = later;
        links[2 * later + 1] = earlier;
    }

    /** Returns the slot that holds a key, or the empty one in which it would go. */
    private int slotOf(long tag, long source) {
        int slot = home(tag, source);
        while (head(slot) != NONE && (slots[WORDS * slot + TAG] != tag || slots[WORDS * slot + SOURCE] != source)) {
            slot = (slot + 1) & mask;
        }
        return slot;
    }

    private int home(long tag, long source) {
        long mixed = (tag + source * 0xC2B2AE3D27D4EB4FL) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 32)) * 0x9E3779B97F4A7C15L;
        return (int) (mixed >>> 32) & mask;
    }

    private void put(int slot, long tag, long source, int head) {
        slots[WORDS * slot + TAG] = tag;
        slots[WORDS * slot + SOURCE] = source;
        slots[WORDS * slot + HEAD] = head;
    }

    private int head(int slot) {
        return (int) slots[WORDS * slot + HEAD];
    }

    /** Empties a slot, and moves back the later keys that could not be found across the gap. */
    private void vacate(int slot) {
        int gap = slot;
        for (int at = (gap + 1) & mask; head(at) != NONE; at = (at + 1) & mask) {
            long tag = slots[WORDS * at + TAG];
            long source = slots[WORDS * at + SOURCE];
            if (((at - home(tag, source)) & mask) >= ((at - gap) & mask)) {
                put(gap, tag, source, head(at));
                gap = at;
            }
        }
        slots[WORDS * gap + HEAD] = NONE;
        keyCount--;
    }

    private void grow() {
        long[] old = slots;
        slots = emptySlots(2 * (mask + 1));
        mask = 2 * mask + 1;
        for (int at = 0; at < old.length; at += WORDS) {
            if (old[at + HEAD] != NONE) {
                put(slotOf(old[at + TAG], old[at + SOURCE]), old[at + TAG], old[at + SOURCE], (int) old[at + HEAD]);
            }
        }
    }

    private static long[] emptySlots(int count) {
        long[] empty = new long[WORDS * count];
        Arrays.fill(empty, NONE);
        return empty;
    }
}
