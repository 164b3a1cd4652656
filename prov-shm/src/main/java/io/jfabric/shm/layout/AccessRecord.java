package io.jfabric.shm.layout;

import io.jfabric.core.Flags;
import io.jfabric.core.OneSided;
import io.jfabric.core.ServedAccess;
import io.jfabric.os.Window;
import io.jfabric.shm.ring.ProtocolViolation;

/**
 * The record that starts a read, write or atomic which the target runs.
 *
 * <pre>
 * first    byte 0: what it is   1: the number of ranges   2: the type   3: the operator   7: the target's answer
 * second   the remote completion data
 * payload  for each range: key, offset, length; then the body
 * </pre>
 *
 * <p>The body of an atomic is its values, and that of an offered write an {@link RendezvousPayload}. Any other is the
 * first bytes of a write or room for those of a read, and {@link Records#CONTINUE} records have the rest. The target
 * works in place: it fills the room, leaves an atomic's former values, and sets its answer, the number of a verdict, unless that is 0. It
 * always answers a {@link #PLAIN_READ}, so that one cache line carries both the request and the result.
 */
public final class AccessRecord {

    /** The first argument of a write to one range, without data. */
    public static final long PLAIN_WRITE = 1 << 8;

    /** The first argument of a read of one range, whose initiator watches the record for its answer. */
    public static final long PLAIN_READ = PLAIN_WRITE | 1 << 4 | 1;

    private static final long ANSWERED = 1L << 55;
    private static final int RANGE_BYTES = 3 * Long.BYTES;
    private static final int READS = 1;
    private static final int ATOMIC = 2;
    private static final int COMPARES = 4;
    private static final int HAS_DATA = 8;
    private static final int ANSWER_SHIFT = 56;

    private AccessRecord() {}

    /** Returns the first argument for an operation. */
    public static long describe(long flags, OneSided parts) {
        long what = ((flags & Flags.READ) != 0 ? READS : 0)
                | ((flags & Flags.ATOMIC) != 0 ? ATOMIC : 0)
                | ((flags & Flags.COMPARE) != 0 ? COMPARES : 0)
                | ((flags & Flags.REMOTE_DATA) != 0 ? HAS_DATA : 0);
        return what
                | (long) parts.rangeCount() << 8
                | (long) OneSided.number(parts.type) << 16
                | (long) OneSided.number(parts.operator) << 24;
    }

    /** Returns where the body starts in the payload. */
    public static int bodyOffset(int rangeCount) {
        return rangeCount * RANGE_BYTES;
    }

    /** Writes an operation's ranges. */
    public static void writeRanges(long payload, OneSided parts) {
        for (int i = 0; i < parts.rangeCount(); i++) {
            writeRange(payload + bodyOffset(i), parts.region(i).key(), parts.byteOffset(i), parts.byteCount(i));
        }
    }

    /** Writes one range. */
    public static void writeRange(long range, long key, long byteOffset, long byteCount) {
        Window.set(range, key);
        Window.set(range + Long.BYTES, byteOffset);
        Window.set(range + 2 * Long.BYTES, byteCount);
    }

    /** Returns the initiator's {@link Flags}. */
    public static long flags(long first) {
        return ((first & READS) != 0 ? Flags.READ : Flags.WRITE)
                | ((first & ATOMIC) != 0 ? Flags.ATOMIC : Flags.RMA)
                | ((first & COMPARES) != 0 ? Flags.COMPARE : 0)
                | ((first & (HAS_DATA | READS | ATOMIC)) == HAS_DATA ? Flags.REMOTE_DATA : 0);
    }

    /**
     * Begins an access with a record's ranges, and returns where its body starts.
     *
     * @throws ProtocolViolation if the record is not well formed
     */
    public static int begin(ServedAccess access, long first, long payload, int length) {
        int rangeCount = (int) (first >>> 8) & 0xff;
        if (rangeCount < 1 || rangeCount > OneSided.MAX_RANGES || length < bodyOffset(rangeCount)) {
            throw new ProtocolViolation("an access of " + length + " bytes has " + rangeCount + " ranges");
        }
        access.begin(flags(first), (int) (first >>> 16) & 0xff, (int) (first >>> 24) & 0xff);
        for (int i = 0; i < rangeCount; i++) {
            long range = payload + bodyOffset(i);
            long count = byteCount(range);
            if ((count | (count + access.byteCount())) < 0) {
                throw new ProtocolViolation("an access has a range of " + count + " bytes");
            }
            access.add(key(range), byteOffset(range), count, false);
        }
        return bodyOffset(rangeCount);
    }

    /** Reads a range's key. */
    public static long key(long range) {
        return Window.get(range);
    }

    /** Reads a range's offset. */
    public static long byteOffset(long range) {
        return Window.get(range + Long.BYTES);
    }

    /** Reads a range's length. */
    public static long byteCount(long range) {
        return Window.get(range + 2 * Long.BYTES);
    }

    /** Returns the first argument that carries an answer, in this record or a {@link Records#CONTINUE}. */
    public static long withAnswer(int answer) {
        return (long) answer << ANSWER_SHIFT | ANSWERED;
    }

    /** Tells whether a first argument carries an answer. */
    public static boolean isAnswered(long first) {
        return (first & ANSWERED) != 0;
    }

    /** Returns the answer in a first argument. */
    public static int answer(long first) {
        return (int) (first >>> ANSWER_SHIFT);
    }
}
