package io.jfabric.provider.index;

import java.util.Arrays;

/**
 * First-in, first-out queues of small integer ids, one for each pair of a tag and a source. Every method takes
 * constant time, apart from growth. An id is in at most one queue.
 *
 * <p>A hash table with linear probing holds the head of each queue that is not empty. The queues are circular, doubly
 * linked lists in one array. Nothing here is a reference, so the collector's barriers never run.
 */
public final class KeyedQueues {
    public static final int NONE = -1;

    private static final int FIRST_SLOTS = 16;

    private long[] keys = new long[2 * FIRST_SLOTS];
    private int[] heads = emptyHeads(FIRST_SLOTS);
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
        return keyCount == 0 ? NONE : heads[slotOf(tag, source)];
    }

    /** Returns the id after another in the queue that starts with {@code first}, or {@link #NONE}. */
    public int after(int id, int first) {
        return links[2 * id] == first ? NONE : links[2 * id];
    }

    public void add(long tag, long source, int id) {
        if (2 * id >= links.length) {
            links = Arrays.copyOf(links, 4 * id);
        }
        int slot = slotOf(tag, source);
        int head = heads[slot];
        if (head != NONE) {
            link(links[2 * head + 1], id);
            link(id, head);
            return;
        }
        link(id, id);
        put(slot, tag, source, id);
        if (++keyCount > heads.length / 2) {
            grow();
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
        if (heads[slot] == id) {
            heads[slot] = next;
        }
    }

    private void link(int earlier, int later) {
        links[2 * earlier] = later;
        links[2 * later + 1] = earlier;
    }

    /** Returns the slot that holds a key, or the empty one in which it would go. */
    private int slotOf(long tag, long source) {
        int slot = home(tag, source);
        while (heads[slot] != NONE && (keys[2 * slot] != tag || keys[2 * slot + 1] != source)) {
            slot = (slot + 1) & (heads.length - 1);
        }
        return slot;
    }

    private int home(long tag, long source) {
        long mixed = (tag + source * 0xC2B2AE3D27D4EB4FL) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 32)) * 0x9E3779B97F4A7C15L;
        return (int) (mixed >>> 32) & (heads.length - 1);
    }

    private void put(int slot, long tag, long source, int head) {
        keys[2 * slot] = tag;
        keys[2 * slot + 1] = source;
        heads[slot] = head;
    }

    /** Empties a slot, and moves back the later keys that could not be found across the gap. */
    private void vacate(int slot) {
        int mask = heads.length - 1;
        int gap = slot;
        for (int at = (gap + 1) & mask; heads[at] != NONE; at = (at + 1) & mask) {
            int displacement = (at - home(keys[2 * at], keys[2 * at + 1])) & mask;
            if (displacement >= ((at - gap) & mask)) {
                put(gap, keys[2 * at], keys[2 * at + 1], heads[at]);
                gap = at;
            }
        }
        heads[gap] = NONE;
        keyCount--;
    }

    private void grow() {
        long[] oldKeys = keys;
        int[] oldHeads = heads;
        keys = new long[2 * oldKeys.length];
        heads = emptyHeads(2 * oldHeads.length);
        for (int slot = 0; slot < oldHeads.length; slot++) {
            if (oldHeads[slot] != NONE) {
                long tag = oldKeys[2 * slot];
                long source = oldKeys[2 * slot + 1];
                put(slotOf(tag, source), tag, source, oldHeads[slot]);
            }
        }
    }

    private static int[] emptyHeads(int slots) {
        int[] empty = new int[slots];
        Arrays.fill(empty, NONE);
        return empty;
    }
}
