package io.jfabric.provider.completion;

import static java.util.Objects.requireNonNull;

import io.jfabric.provider.peer.TablePeer;
import org.jspecify.annotations.Nullable;

/** The entries of a queue, in order, in a ring that doubles when it is full. Each place makes its entry once. */
public final class EntryRing {
    private static final int HARD_CAP = 1 << 18;

    private final int cap;
    private @Nullable Entry[] entries;
    private int head;
    private int size;

    /** Takes the place of an entry that a handler still has when the ring comes round to it. */
    private @Nullable Entry spare;

    EntryRing(int firstCapacity) {
        entries = new Entry[Integer.highestOneBit(2 * firstCapacity - 1)];
        cap = Math.max(firstCapacity, HARD_CAP);
    }

    /** Tells whether posts and intake must wait. Operations that were accepted before can still add their entries. */
    public boolean isFull() {
        return size >= cap;
    }

    boolean isEmpty() {
        return size == 0;
    }

    /** Appends a success. */
    public void add(
            long context,
            long flags,
            long byteCount,
            long byteOffset,
            long tag,
            long data,
            @Nullable TablePeer source) {
        Entry entry = append();
        entry.context = context;
        entry.flags = flags;
        entry.byteCount = byteCount;
        entry.byteOffset = byteOffset;
        entry.tag = tag;
        entry.data = data;
        if (entry.source != source) { // storing a reference can cost the collector's barrier a full fence
            entry.source = source;
        }
    }

    /** Appends a failure. */
    public void add(ErrorEntry error) {
        append().error = error;
    }

    private Entry append() {
        if (size == entries.length) {
            grow();
        }
        int slot = (head + size++) & (entries.length - 1);
        Entry entry = entries[slot];
        return entry == null || entry.isLent() ? replace(slot) : entry;
    }

    private Entry replace(int slot) {
        Entry entry = spare == null || spare.isLent() ? new Entry() : spare;
        spare = entries[slot];
        entries[slot] = entry;
        return entry;
    }

    /** Removes the oldest entry, which the caller must {@linkplain Entry#handTo hand over}. */
    Entry lend() {
        Entry entry = requireNonNull(entries[head & (entries.length - 1)]);
        head = --size == 0 ? 0 : head + 1; // a queue that keeps up stays in the same few cache lines
        entry.lent = true;
        return entry;
    }

    private void grow() {
        @Nullable Entry[] more = new Entry[2 * size];
        for (int i = 0; i < size; i++) {
            more[i] = entries[(head + i) & (size - 1)];
        }
        entries = more;
        head = 0;
    }
}
