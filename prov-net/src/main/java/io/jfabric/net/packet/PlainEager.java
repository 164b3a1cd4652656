package io.jfabric.net.packet;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/**
 * The commonest header, written and read without a {@link Header}: an eager message that wants no receipt, between
 * peers that know each other. It is one case of {@link Layouts}.
 *
 * <pre>
 * type, version and flags (4) | message id (4) | tag (8, if tagged) | data (8, if any) | connection id (4)
 * </pre>
 */
public final class PlainEager {
    /** What {@link #lengthOf} returns for any other header. */
    public static final int OTHER = -1;

    private static final int UNTAGGED = Header.firstWord(PacketType.EAGER, Header.CONNECTION_ID);
    private static final int TAGGED = Header.firstWord(PacketType.EAGER_TAGGED, Header.CONNECTION_ID);
    private static final int HAS_DATA = Header.HAS_DATA << 16;

    private static final int TAG = 8;
    private static final int SHORTEST = 12;

    private PlainEager() {}

    /** Writes a header, and returns its length. */
    public static int write(
            MemorySegment packet,
            long at,
            int messageId,
            boolean tagged,
            long tag,
            boolean hasData,
            long data,
            int connectionId) {
        int firstWord = (tagged ? TAGGED : UNTAGGED) | (hasData ? HAS_DATA : 0);
        packet.set(JAVA_LONG_UNALIGNED, at, Integer.toUnsignedLong(firstWord) | (long) messageId << Integer.SIZE);
        int length = TAG;
        if (tagged) {
            packet.set(JAVA_LONG_UNALIGNED, at + length, tag);
            length += Long.BYTES;
        }
        if (hasData) {
            packet.set(JAVA_LONG_UNALIGNED, at + length, data);
            length += Long.BYTES;
        }
        packet.set(JAVA_INT_UNALIGNED, at + length, connectionId);
        return length + Integer.BYTES;
    }

    /** Returns the first word of a packet and, above it, the next; or 0 if the packet is too short to have this header. */
    public static long start(MemorySegment packet, long at, int packetLength) {
        return packetLength < SHORTEST ? 0 : packet.get(JAVA_LONG_UNALIGNED, at);
    }

    /** Returns the length of the header that starts with a word, or {@link #OTHER}. */
    public static int lengthOf(int firstWord) {
        if (!isTagged(firstWord) && (firstWord & ~HAS_DATA) != UNTAGGED) {
            return OTHER;
        }
        return SHORTEST + (isTagged(firstWord) ? Long.BYTES : 0) + (hasData(firstWord) ? Long.BYTES : 0);
    }

    /** Tells whether a header has a tag. */
    public static boolean isTagged(int firstWord) {
        return (firstWord & ~HAS_DATA) == TAGGED;
    }

    /** Tells whether a header has data. */
    public static boolean hasData(int firstWord) {
        return (firstWord & HAS_DATA) != 0;
    }

    /** Returns the message id in a header's {@link #start}. */
    public static int messageId(long start) {
        return (int) (start >>> Integer.SIZE);
    }

    /** Reads the tag, of a header that has one. */
    public static long tag(MemorySegment packet, long at) {
        return packet.get(JAVA_LONG_UNALIGNED, at + TAG);
    }

    /** Reads the data, of a header that has some and that ends at {@code end}. */
    public static long data(MemorySegment packet, long end) {
        return packet.get(JAVA_LONG_UNALIGNED, end - Integer.BYTES - Long.BYTES);
    }

    /** Reads the connection id of a header that ends at {@code end}. */
    public static int connectionId(MemorySegment packet, long end) {
        return packet.get(JAVA_INT_UNALIGNED, end - Integer.BYTES);
    }
}
