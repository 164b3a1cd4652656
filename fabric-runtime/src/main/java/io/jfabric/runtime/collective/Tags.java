package io.jfabric.runtime.collective;

import io.jfabric.Datatype;
import io.jfabric.runtime.Reducer;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Status;

/**
 * The tags of a {@link Messenger}'s messages. A context is the number of a communicator.
 *
 * <pre>
 *               63 62 61     50 49                                                    0
 * message        0  0  context  sender's rank (19)  application's tag (31)
 * collective     0  1  context  sequence (12) kind (5) type (4) reducer (4) root (13) count (12)
 * inquiry        1  1  the same as the collective's, with the whole sequence as its data
 * notice         1  0  0        the cause above bit 32, and the rank at fault below
 * goodbye        1  0  all ones
 * </pre>
 *
 * A root and a count are folded into their bits, which is enough to notice that two ranks differ.
 */
@SuppressWarnings("EnumOrdinal") // all ranks run one release
final class Tags {
    static final int CONTEXTS = 1 << 12;
    static final int SEQUENCES = 1 << 12;
    static final int MAX_RANKS = 1 << 19;
    static final long NOTICE = Long.MIN_VALUE;
    static final long INQUIRY = 3L << 62;
    static final long GOODBYE = ~(1L << 62);
    static final long SENDER = (MAX_RANKS - 1L) << 31;
    static final long APPLICATIONS = Integer.MAX_VALUE;

    /** The bits of a collective's tag that say what was called. */
    static final long CALL = (1L << 38) - 1;

    /** The bits that a notice's tag may have set. */
    static final long NOTICE_DETAILS = (1L << 40) - 1;

    private static final int CONTEXT = 50;
    private static final int SEQUENCE = 38;
    private static final int KIND = 33;
    private static final int TYPE = 29;
    private static final int REDUCER = 25;
    private static final int ROOT = 12;
    private static final int ROOTS = 1 << 13;
    private static final int COUNTS = 4093;
    private static final int CUSTOM = 15;

    /** The collectives, as their callers know them. */
    enum Kind {
        BARRIER,
        BROADCAST,
        REDUCE,
        ALLREDUCE,
        SCAN,
        EXCLUSIVE_SCAN,
        REDUCE_SCATTER,
        REDUCE_SCATTERV,
        GATHER,
        GATHERV,
        SCATTER,
        SCATTERV,
        ALLGATHER,
        ALLGATHERV,
        ALL_TO_ALL,
        ALL_TO_ALLV
    }

    private Tags() {}

    static long ofMessage(int context, int sender, int tag) {
        return (long) context << CONTEXT | (long) sender << 31 | tag;
    }

    static void describe(long tag, long byteCount, Status status) {
        status.set((int) ((tag & SENDER) >>> 31), (int) (tag & APPLICATIONS), byteCount);
    }

    static long ofCollective(
            int context, int sequence, Kind kind, Datatype type, Reducer reducer, int root, long count) {
        long how = reducer instanceof Reduction builtIn ? builtIn.ordinal() : CUSTOM;
        return 1L << 62
                | (long) context << CONTEXT
                | (sequence & (SEQUENCES - 1L)) << SEQUENCE
                | (long) kind.ordinal() << KIND
                | (long) type.ordinal() << TYPE
                | how << REDUCER
                | (long) (root % ROOTS) << ROOT
                | count % COUNTS;
    }

    /** Says what a tag stands for, in the application's terms. */
    static String explain(long tag) {
        String place = " in communicator " + field(tag, CONTEXT, 12);
        return switch ((int) (tag >>> 62)) {
            case 0 -> "tag " + (tag & APPLICATIONS) + place;
            case 1 -> "part of " + Kind.values()[field(tag, KIND, 5) % Kind.values().length] + place;
            default -> "the library's own";
        };
    }

    /** Says how another rank's call differs from this one's. */
    static String difference(long ours, long theirs, long ourCount) {
        if (field(ours, KIND, 5) != field(theirs, KIND, 5)) {
            return contrast("the collective", Kind.values(), field(ours, KIND, 5), field(theirs, KIND, 5));
        }
        if (field(ours, ROOT, 13) != field(theirs, ROOT, 13)) {
            return "the root is " + field(ours, ROOT, 13) + " here and " + field(theirs, ROOT, 13) + " there";
        }
        if (field(ours, TYPE, 4) != field(theirs, TYPE, 4)) {
            return contrast("the type", Datatype.values(), field(ours, TYPE, 4), field(theirs, TYPE, 4));
        }
        if (field(ours, REDUCER, 4) != field(theirs, REDUCER, 4)) {
            return contrast("the reduction", Reduction.values(), field(ours, REDUCER, 4), field(theirs, REDUCER, 4));
        }
        return "the count is " + ourCount + " here and another there";
    }

    private static int field(long tag, int shift, int bits) {
        return (int) (tag >>> shift) & ((1 << bits) - 1);
    }

    private static String contrast(String what, Object[] names, int ours, int theirs) {
        return what + " is " + (ours < names.length ? names[ours] : "custom") + " here and "
                + (theirs < names.length ? names[theirs] : "custom") + " there";
    }
}
