package io.jfabric.shm.ring;

/**
 * Where a ring lies in its window. A record is one slot of a cache line; a payload that does not fit there lies in the
 * ring's data area.
 *
 * <pre>
 *  0 header   bits 0-31: the record's number, from 1     32-39: its kind     40-63: the payload's length
 *  8 first argument
 * 16 second argument
 * 24 the payload, if it has at most 40 bytes; otherwise its offset in the data area
 * </pre>
 *
 * <p>The writer alone writes slots and data, and one store of the header publishes a record. A header's place never
 * holds a payload, so nothing needs clearing: the reader tells a new record from last lap's by its number. Only where a
 * kind of record asks for an answer does the reader write to the first argument and the payload, before it counts the
 * record as finished. The reader alone writes the count of records that it has finished with, which the writer reads
 * only when it seems to be out of room.
 *
 * @param slots the offset of the first slot
 * @param slotCount a power of two
 * @param data the offset of the data area
 * @param dataSize its length, which may be 0
 * @param consumed the offset of the reader's count
 */
public record RingLayout(long slots, int slotCount, long data, int dataSize, long consumed) {
    /** The length of a slot. */
    public static final int SLOT = 64;

    static final int FIRST = 8;
    static final int SECOND = 16;
    static final int PAYLOAD = 24;

    /** The longest payload that lies in its slot. */
    public static final int INLINE = SLOT - PAYLOAD;

    static long header(long position, int kind, int length) {
        return Integer.toUnsignedLong((int) position + 1) | (long) kind << 32 | (long) length << 40;
    }

    static boolean isAt(long header, long position) {
        return (int) header == (int) position + 1;
    }

    /** Returns the kind in a header. */
    public static int kind(long header) {
        return (int) (header >>> 32) & 0xff;
    }

    /** Returns the length of the payload in a header. */
    public static int length(long header) {
        return (int) (header >>> 40);
    }
}
