package io.jfabric.management;

import java.util.function.LongFunction;

/**
 * A pending operation, or a message that waits for a receive.
 *
 * @param kind what it is
 * @param byteCount its size; for a receive, that of its buffers
 * @param peer the peer's address, without the secret; empty for a receive from anyone
 * @param peerIndex the peer's index in the address vector, or -1
 * @param tagged whether it has a tag
 * @param tag that tag
 * @param ignore the bits of the tag that a receive ignores
 * @param context the context of an operation
 * @param state what it waits for, for people to read
 * @param ageSeconds a time for which it has waited at least. The true time is at most an eighth, and two seconds, longer
 */
public record OperationStatus(
        Kind kind,
        long byteCount,
        String peer,
        int peerIndex,
        boolean tagged,
        long tag,
        long ignore,
        long context,
        String state,
        long ageSeconds) {
    /** What may be pending. */
    public enum Kind {
        /** A send. */
        SEND("send", "to"),
        /** A receive or a probe. */
        RECEIVE("receive", "from"),
        /** A remote read. */
        READ("read", "from"),
        /** A remote write. */
        WRITE("write", "to"),
        /** An atomic. */
        ATOMIC("atomic", "to"),
        /** A message that has come before its receive. */
        UNEXPECTED("unexpected message", "from");

        private final String noun;
        private final String preposition;

        Kind(String noun, String preposition) {
            this.noun = noun;
            this.preposition = preposition;
        }
    }

    /** Returns the peer for people to read. */
    public String peerName() {
        return peer.isEmpty() ? "anyone" : peerIndex < 0 ? peer : "peer " + peerIndex + " (" + peer + ")";
    }

    /** Returns the kind, the size, the peer and the tag for people to read, in the caller's terms for the last two. */
    public String describe(String peerName, LongFunction<String> describeTag) {
        return kind.noun + " of " + byteCount + " bytes " + kind.preposition + " " + peerName
                + (tagged ? ", " + describeTag.apply(tag) : "");
    }
}
