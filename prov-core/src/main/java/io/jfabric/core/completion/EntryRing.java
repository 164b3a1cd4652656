package io.jfabric.core.completion;

import static java.util.Objects.requireNonNull;

import io.jfabric.Completion;
import io.jfabric.Peer;
import org.jspecify.annotations.Nullable;

/** The entries of a queue, in order, in a ring that doubles when it is full. Growing fails without a change. */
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

    /** Returns the text of a success. */
    public static String describe(Completion done) {
        return "Completion[context " + done.context() + ", " + done.byteCount() + " bytes, tag " + done.tag()
                + ", source " + done.source() + "]";
    }

    /** Tells whether posts and intake must wait. Operations that were accepted before can still add their entries. */
    public boolean isFull() {
        return size >= cap;
    }

    /** Returns the number of entries. */
    public int size() {
        return size;
    }

    /** Tells whether there is no entry. */
    public boolean isEmpty() {
        return size == 0;
    }

    /** Does what {@link #reserve} does, unless the queue is full, and tells whether it has. */
    public boolean tryReserve() {
        if (isFull()) {
            return false;
        }
        reserve();
        return true;
    }

    /** Makes room, so that the next success needs no memory. */
    public void reserve() {
        var _ = next();
    }

    /** Appends a success. */
    @SuppressWarnings("ReferenceEquality")
    public void add(
            long context, long flags, long byteCount, long byteOffset, long tag, long data, @Nullable Peer source) {
        Entry entry = next();
        size++;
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
        next().error = error;
        size++;
    }

    /** Returns the entry after the last. */
    private Entry next() {
        Entry entry = entries[(head + size) & (entries.length - 1)];
        return size < entries.length && entry != null && !entry.isLent() ? entry : makeNext();
    }

    private Entry makeNext() {
        if (size == entries.length) {
            grow();
        }
        int slot = (head + size) & (entries.length - 1);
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
