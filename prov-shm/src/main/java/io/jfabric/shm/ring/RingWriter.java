package io.jfabric.shm.ring;

import io.jfabric.os.Window;

/**
 * The writing end of a ring: {@link #claim}, fill in the payload, {@link #publish}. A claim that is not published
 * leaves no trace.
 *
 * <p>The writer cycles through only the start of the data area, and widens that part as traffic calls for it. Pages
 * that it never reaches take no memory.
 */
public final class RingWriter {
    /** What {@link #claim} returns when there is no room. */
    public static final long FULL = -1;

    private static final int FIRST_SPAN = 8 << 10;
    private static final int LAPS_BEFORE_WIDENING = 16;

    private final long slots;
    private final int mask;
    private final long data;
    private final int dataSize;
    private final long consumedWord;

    /** For each slot, where {@link #head} stood after its record. */
    private final int[] headAfter;

    private long position;
    private long slot;
    private long consumed;
    private long keptFrom = Long.MAX_VALUE;

    // The payloads in use run from tail to head, wrapping at or before span. Equal means none.
    private int head;
    private int tail;
    private int span;
    private int laps;

    /** Starts on a zeroed ring in the {@link Window} at {@code base}. */
    public RingWriter(long base, RingLayout layout) {
        slots = base + layout.slots();
        mask = layout.slotCount() - 1;
        data = base + layout.data();
        dataSize = layout.dataSize();
        consumedWord = base + layout.consumed();
        slot = slots;
        headAfter = new int[layout.slotCount()];
        span = Math.min(FIRST_SPAN, dataSize);
    }

    /** Returns the number of records published. */
    public long position() {
        return position;
    }

    /** Tells whether the reader has finished with the first {@code count} records, and none of them is kept. */
    public boolean hasConsumed(long count) {
        if (consumed < count) {
            refresh();
        }
        return consumed >= count;
    }

    /**
     * Returns the address for the payload of the next record, or {@link #FULL}. It may take a quarter of the data area.
     */
    public long claim(int length) {
        if (!hasConsumed(position - mask)) {
            return FULL;
        }
        if (length <= RingLayout.INLINE) {
            return slot + RingLayout.PAYLOAD;
        }
        int size = padded(length);
        int start = fit(size);
        if (start < 0) {
            start = makeRoom(size);
        }
        return start < 0 ? FULL : data + start;
    }

    private int fit(int size) {
        if (head < tail) {
            return head + size < tail ? head : -1;
        }
        if (head + size <= span) {
            return head;
        }
        return size < tail ? 0 : -1;
    }

    private int makeRoom(int size) {
        refresh();
        if (fit(size) < 0) {
            span = Math.min(dataSize, Math.max(2 * span, head + size));
        }
        return fit(size);
    }

    private void refresh() {
        long reusable = Math.min(readerPosition(), keptFrom);
        if (reusable > consumed) {
            consumed = reusable;
            tail = headAfter[(int) (reusable - 1) & mask];
        }
    }

    /** Returns the number of records that the reader has finished with. */
    public long readerPosition() {
        // Pairs with the release in RingReader.commit: the reader is done with these bytes, and its answers are there.
        long reported = Window.getAcquire(consumedWord);
        return reported <= position ? reported : consumed; // a count that is false frees nothing
    }

    /** Keeps the room of a record, and of the later ones, after the reader has finished with them. */
    public void keepFrom(long recordPosition) {
        keptFrom = recordPosition;
    }

    /** Returns the first argument of a record that is kept, as the reader has left it. */
    public long firstOf(long recordPosition) {
        return Window.get(slots + (recordPosition & mask) * RingLayout.SLOT + RingLayout.FIRST);
    }

    /** Publishes the record whose payload has been written where {@link #claim} said. Its kind is below 256. */
    public void publish(int kind, long first, long second, long payload, int length) {
        long at = slot;
        if (length > RingLayout.INLINE) {
            int start = (int) (payload - data);
            Window.set(at + RingLayout.PAYLOAD, start);
            if (start < head && ++laps % LAPS_BEFORE_WIDENING == 0) {
                span = Math.min(dataSize, 2 * span); // each lap costs a look at the reader's count
            }
            head = start + padded(length);
        }
        Window.set(at + RingLayout.FIRST, first);
        Window.set(at + RingLayout.SECOND, second);
        // Pairs with the acquire in RingReader.next.
        Window.setRelease(at, RingLayout.header(position, kind, length));
        headAfter[(int) position++ & mask] = head;
        slot = slots + (position & mask) * RingLayout.SLOT;
    }

    private static int padded(int length) {
        return (length + RingLayout.SLOT - 1) & -RingLayout.SLOT;
    }
}
