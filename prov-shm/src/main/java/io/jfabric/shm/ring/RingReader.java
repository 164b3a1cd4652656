package io.jfabric.shm.ring;

import io.jfabric.os.Window;

/**
 * The reading end of a ring: {@link #next}, use the record, {@link #advance}; and {@link #commit} after a batch. The
 * header and the payload's place are read once and checked, so a writer that changes them later can do no harm.
 */
public final class RingReader {
    private final long slots;
    private final int mask;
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
        mask = layout.slotCount() - 1;
        data = base + layout.data();
        dataSize = layout.dataSize();
        consumedWord = base + layout.consumed();
        slot = slots;
    }

    /** Tells whether a record is waiting. */
    public boolean hasNext() {
        return RingLayout.isAt(Window.getAcquire(slot), position);
    }

    /**
     * Makes the waiting record the current one, if there is one.
     *
     * @throws ProtocolViolation if its payload lies outside the ring
     */
    public boolean next() {

        // Pairs with the release in RingWriter.publish.
        long seen = Window.getAcquire(slot);
        if (!RingLayout.isAt(seen, position)) {
            return false;
        }
        header = seen;
        payload = length() <= RingLayout.INLINE ? slot + RingLayout.PAYLOAD : locatePayload();
        return true;
    }

    private long locatePayload() {
        long start = Window.get(slot + RingLayout.PAYLOAD);
        if (start < 0 || start > dataSize - length() || start % RingLayout.SLOT != 0) {
            throw new ProtocolViolation("a payload of " + length() + " bytes at " + start + " is outside the ring");
        }
        return data + start;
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
        Window.set(slot + RingLayout.FIRST, first);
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

    /** Moves past the current record. */
    public void advance() {
        slot = slots + (++position & mask) * RingLayout.SLOT;
    }

    /** Lets the writer reuse the room of all records that have been passed. */
    public void commit() {
        // Pairs with the acquire in RingWriter.refresh.
        Window.setRelease(consumedWord, position);
    }
}
