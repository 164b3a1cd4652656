package io.jfabric.shm.ring;

import io.jfabric.os.Window;

/**
 * The writing end of a ring: {@link #claim}, fill in the payload, {@link #publish}. A claim that is not published
 * leaves no trace.
 *
 * <p>The writer cycles through only the start of the data area, and widens that part as traffic calls for it. Pages
 * that it never reaches take no memory. Width is also speed: a line that the reader's core still holds takes three times
 * as long to write as one that has left its private cache, which a lap of the whole area makes sure of.
 */
public class RingWriter {
    /** What {@link #claim} returns when there is no room. */
    public static final long FULL = -1;

    /** The part of the data area that is always there to use. */
    public static final int NARROW_SPAN = 512 << 10;

    private static final int FIRST_SPAN = 8 << 10;
    private static final int LAPS_BEFORE_WIDENING = 16;

    private final long slots;
    private final int mask;
    private final long data;
    private final int dataSize;
    private final long consumedWord;

    /** For each slot, where {@link #head} stood after its record. A record that lies in its slot is noted late. */
    private final int[] headAfter;

    private long noted;

    private long position;

    private long consumed;

    /** The position at which the slots are known to run out. */
    private long lastSlot;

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

        headAfter = new int[layout.slotCount()];
        lastSlot = mask;
        span = Math.min(FIRST_SPAN, dataSize);
    }

    /** Returns the number of records published. */
    public final long position() {
        return position;
    }

    /** Tells whether the reader has finished with the first {@code count} records, and none of them is kept. */
    public final boolean hasConsumed(long count) {
        if (consumed < count) {
            refresh();
        }
        return consumed >= count;
    }

    /**
     * Returns the address for the payload of the next record, or {@link #FULL}. It may take a quarter of the narrow span.
     */
    public final long claim(int length) {
        if (position > lastSlot && !hasConsumed(position - mask)) {
            return FULL;
        }
        return length <= RingLayout.INLINE ? slotOf(position) + RingLayout.PAYLOAD : claimData(length);
    }

    private long slotOf(long recordPosition) {
        return Window.bounded(slots + ((int) recordPosition & mask) * (long) RingLayout.SLOT);
    }

    private long claimData(int length) {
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
            widen(Math.max(2 * span, head + size));
        }
        return fit(size);
    }

    private void widen(int wanted) {
        span = Math.min(Math.min(wanted, dataSize), wanted <= NARROW_SPAN || mayBeWide() ? wanted : NARROW_SPAN);
    }

    /** Tells whether the ring may grow past its narrow span. Once this has said so, it must stay with that. */
    protected boolean mayBeWide() {
        return true;
    }

    /** Tells whether the payloads that the reader has not finished with take less than so many bytes. */
    public final boolean holdsLessThan(int byteCount) {
        if (heldBytes() >= byteCount) {
            refresh();
        }
        return heldBytes() < byteCount;
    }

    /** It is too high for a lap in which the span has grown. */
    private int heldBytes() {
        return head < tail ? span - tail + head : head - tail;
    }

    private void refresh() {
        long reusable = Math.min(readerPosition(), keptFrom);
        if (reusable > consumed) {
            consumed = reusable;
            lastSlot = reusable + mask;
            tail = reusable > noted ? head : headAfter[(int) (reusable - 1) & mask];
        }
    }

    /** Returns the number of records that the reader has finished with. */
    public final long readerPosition() {
        // Pairs with the release in RingReader.commit: the reader is done with these bytes, and its answers are there.
        long reported = Window.getAcquire(consumedWord);
        return reported <= position ? reported : consumed; // a count that is false frees nothing
    }

    /** Keeps the room of a record, and of the later ones, after the reader has finished with them. */
    public final void keepFrom(long recordPosition) {
        keptFrom = recordPosition;
    }

    /** Returns the first argument of a record that is kept, as the reader has left it. */
    public final long firstOf(long recordPosition) {
        return Window.getAcquire(slotOf(recordPosition) + RingLayout.FIRST);
    }

    /** Publishes the record whose payload has been written where {@link #claim} said. Its kind is below 256. */
    public final void publish(int kind, long first, long second, long payload, int length) {
        long at = position;
        long slot = length <= RingLayout.INLINE ? payload - RingLayout.PAYLOAD : placeData(payload, length);
        Window.set(slot + RingLayout.FIRST, first);
        Window.set(slot + RingLayout.SECOND, second);
        position = at + 1;
        // Pairs with the acquire in RingReader.peek.
        Window.setRelease(slot, RingLayout.header(at, kind, length));
    }

    /** Takes a payload's room in the data area, and returns the slot that points to it. */
    private long placeData(long payload, int length) {
        int start = (int) (payload - data);
        if (start < head && ++laps % LAPS_BEFORE_WIDENING == 0) {
            widen(2 * span); // each lap costs a look at the reader's count
        }
        for (long late = Math.max(noted, consumed); late < position; late++) {
            headAfter[(int) late & mask] = head;
        }
        head = start + padded(length);
        headAfter[(int) position & mask] = head;
        noted = position + 1;
        long slot = slotOf(position);
        Window.set(slot + RingLayout.PAYLOAD, start);
        return slot;
    }

    private static int padded(int length) {
        return (length + RingLayout.SLOT - 1) & -RingLayout.SLOT;
    }
}
