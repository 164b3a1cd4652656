package io.jfabric.shm.ring;

import io.jfabric.os.Window;

/**
 * The reading end of a ring: {@link #next}, use the record, {@link #advance}; and {@link #commit} after a batch. The
 * header and the payload's place are read once and checked, so a writer that changes them later can do no harm.
 */
public final class RingReader {
    /** Stands for no address. */
    public static final long NONE = 0;

    private final long slots;
    private final long mask;
    private final long data;
    private final int dataSize;
    private final long consumedWord;

    private long position;
    private long slot;
    private long header;
    private long payload;

    /** Starts at the first record of a ring in the {@link Window} at {@code base}. */
    public RingReader(long base, RingLayout layout) {
        slots = base + layout.slots();
        mask = layout.slotCount() - 1L;
        data = base + layout.data();
        dataSize = layout.dataSize();
        consumedWord = base + layout.consumed();
        slot = slots;
    }

    /** Tells whether a record is waiting. */
    public boolean hasNext() {
        return (int) Window.getAcquire(slot) == (int) position + 1; // what peek and isNext do, in fewer calls
    }

    /**
     * Returns the header in the next slot. This is the short way to read a record: if {@link #isNext} says so, its
     * arguments are there, and {@link #payloadOf} finds its payload.
     */
    public long peek() {
        return Window.getAcquire(slot); // pairs with the release in RingWriter.publish
    }

    /** Tells whether a header is that of the next record, and not left from the last lap. */
    public boolean isNext(long seen) {
        return RingLayout.isAt(seen, position);
    }

    /** Returns the address of the waiting record's payload, or {@link #NONE} if that lies outside the ring. */
    public long payloadOf(long seen) {
        int length = RingLayout.length(seen);
        if (length <= RingLayout.INLINE) {
            return slot + RingLayout.PAYLOAD;
        }
        long start = Window.get(slot + RingLayout.PAYLOAD);
        return start >= 0 && start <= dataSize - length && start % RingLayout.SLOT == 0 ? data + start : NONE;
    }

    /**
     * Makes the waiting record the current one, if there is one.
     *
     * @throws ProtocolViolation if its payload lies outside the ring
     */
    public boolean next() {
        long seen = peek();
        if (!isNext(seen)) {
            return false;
        }
        header = seen;
        payload = payloadOf(seen);
        if (payload == NONE) {
            throw new ProtocolViolation("a payload of " + length() + " bytes is outside the ring");
        }
        return true;
    }

    /** Returns the current record's kind. */
    public int kind() {
        return RingLayout.kind(header);
    }

    /** Returns the current record's first argument. */
    public long first() {
        return Window.get(slot + RingLayout.FIRST);
    }

    /** Replaces the current record's first argument, for a writer that {@linkplain RingWriter#keepFrom keeps} it. */
    public void answer(long first) {
        Window.setRelease(slot + RingLayout.FIRST, first); // pairs with the acquire in RingWriter.firstOf
    }

    /** Returns the current record's second argument. */
    public long second() {
        return Window.get(slot + RingLayout.SECOND);
    }

    /** Returns the address of the current record's payload, which is a multiple of 8. */
    public long payload() {
        return payload;
    }

    /** Returns the length of the current record's payload. */
    public int length() {
        return RingLayout.length(header);
    }

    /** Returns the number of records that have been passed. */
    public long position() {
        return position;
    }

    /** Moves past the current record, and returns the new {@link #position}. */
    public long advance() {
        long next = position + 1;
        position = next;
        slot = slots + (next & mask) * RingLayout.SLOT;
        return next;
    }

    /** Lets the writer reuse the room of all records that have been passed. */
    public void commit() {
        // Pairs with the acquire in RingWriter.refresh.
        Window.setRelease(consumedWord, position);
    }
}
