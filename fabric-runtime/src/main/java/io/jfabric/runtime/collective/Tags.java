package io.jfabric.runtime.collective;

/**
 * The tags of a {@link Messenger}'s messages.
 *
 * <pre>
 *                  63 62 61
 * message           0  context (32)                  application's tag (31)
 * collective        1  0  0  kind (5)                hash of the communicator's calls so far (56)
 * acknowledgement   1  0  1                          number of a synchronous send (32)
 * lock              1  1  0  context (32)            request or grant (3)
 * watch             1  1  1  which no message has
 * </pre>
 *
 * A context is the number that the <em>receiver</em> has given a communicator, and that it never gives another. A
 * collective's messages match only those of a rank that has made the very same calls.
 */
@SuppressWarnings("EnumOrdinal") // all ranks run one release
final class Tags {
    static final long APPLICATIONS = Integer.MAX_VALUE;
    static final long ALL_MESSAGES = Long.MAX_VALUE;
    static final long ACKNOWLEDGEMENT = 5L << 61;
    static final long WATCH = 7L << 61;

    private static final long COLLECTIVE = 4L << 61;
    private static final long LOCK = 6L << 61;
    private static final int CONTEXT = 31;
    private static final int KIND = 56;

    private Tags() {}

    static long ofMessage(int context, int tag) {
        return (long) context << CONTEXT | tag;
    }

    static long ofCollective(CallLog.Kind kind, long hash) {
        return COLLECTIVE | (long) kind.ordinal() << KIND | hash >>> (Long.SIZE - KIND);
    }

    static long ofLock(int context, int word) {
        return LOCK | ofMessage(context, word);
    }

    /** Tells whether a tag is of no call of the application's. */
    static boolean isLibrarys(long tag) {
        return tag < 0 && tag >>> 61 != COLLECTIVE >>> 61;
    }

    /** Says what a tag stands for, in the application's terms; or nothing if it is the library's. */
    static String explain(long tag, long ignore) {
        if (tag >= 0) {
            long context = tag >>> CONTEXT;
            return (ignore == 0 ? "tag " + (tag & APPLICATIONS) : "any tag")
                    + (context == 0 ? " in the world" : " in its receiver's communicator " + context);
        }
        return isLibrarys(tag) ? "" : "part of " + CallLog.Kind.values()[(int) (tag >>> KIND) & 31];
    }
}
