package io.jfabric.provider.channel;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * A view of one frame in a buffer. All numbers are little-endian, and a field that a type does not name is 0.
 *
 * <pre>
 *  0      4        8       12   16      24    32     40     48
 *  | type | length | flags | id | stamp | tag | data | size | payload of length bytes
 * </pre>
 *
 * An operation is named by its id, which the initiator reuses, and its stamp, which it does not.
 */
final class Frame {
    static final int VERSION = 1;
    static final int HEADER = 48;
    static final int MAX_PAYLOAD = 32 << 10;

    /** A range of an access is three longs: the region's key, the offset and the length. */
    static final int RANGE = 3 * Long.BYTES;

    /** Comes first. The payload is the initiator's address, of {@code size} bytes, and then the one that it has dialled; {@code data} is the version. A later channel of one initiator has a higher {@code stamp}. */
    static final int HELLO = 1;

    /** A message with its bytes. It is answered only if it has a stamp. */
    static final int EAGER = 2;

    /** A message of {@code size} bytes, which stay with the initiator until the target asks for them. */
    static final int READY_TO_SEND = 3;

    /** The next bytes of the message in the target's slot {@code id}. */
    static final int MESSAGE_DATA = 4;

    /** A read, write or atomic. The payload is {@code size} ranges, and then an atomic's values. An atomic's type is the {@code tag}'s high half, and its operator the low half. */
    static final int ACCESS = 5;

    /** The next bytes of the write that is under way, or in an answer those of a read. */
    static final int ACCESS_DATA = 6;

    /** No more will come of the message or write with this stamp. */
    static final int ABORT = 7;

    /** The answer that asks for the first {@code size} bytes of a message, into the slot {@code tag}. */
    static final int CLEAR_TO_SEND = 8;

    /** The answer that ends an operation. The verdict is in {@code size}, and the payload is an atomic's results. */
    static final int DONE = 9;

    /** Raises the initiator's limit of eager credit to {@code size}. */
    static final int CREDIT = 10;

    /** Says that the target has taken the channel's first {@code size} bytes. It follows messages that get no other answer. */
    static final int ACK = 11;

    static final ValueLayout.OfLong LONG = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(LITTLE_ENDIAN);
    private static final ValueLayout.OfInt INT = ValueLayout.JAVA_INT_UNALIGNED.withOrder(LITTLE_ENDIAN);

    final MemorySegment bytes;

    /** Where the frame starts in {@link #bytes}. */
    int start;

    Frame(MemorySegment bytes) {
        this.bytes = bytes;
    }

    /** Writes a header that has nothing but a type and the name of an operation. */
    Frame reset(int type, int id, long stamp) {
        for (int offset = 0; offset < HEADER; offset += Long.BYTES) {
            bytes.set(LONG, start + offset, 0);
        }
        bytes.set(INT, start, type);
        bytes.set(INT, start + 12, id);
        bytes.set(LONG, start + 16, stamp);
        return this;
    }

    int type() {
        return bytes.get(INT, start);
    }

    int id() {
        return bytes.get(INT, start + 12);
    }

    long stamp() {
        return bytes.get(LONG, start + 16);
    }

    int length() {
        return bytes.get(INT, start + 4);
    }

    Frame length(int length) {
        bytes.set(INT, start + 4, length);
        return this;
    }

    long flags() {
        return bytes.get(INT, start + 8);
    }

    Frame flags(long flags) {
        bytes.set(INT, start + 8, (int) flags);
        return this;
    }

    long tag() {
        return bytes.get(LONG, start + 24);
    }

    Frame tag(long tag) {
        bytes.set(LONG, start + 24, tag);
        return this;
    }

    long data() {
        return bytes.get(LONG, start + 32);
    }

    Frame data(long data) {
        bytes.set(LONG, start + 32, data);
        return this;
    }

    long size() {
        return bytes.get(LONG, start + 40);
    }

    Frame size(long size) {
        bytes.set(LONG, start + 40, size);
        return this;
    }

    /** Returns where the payload starts in {@link #bytes}. */
    int payload() {
        return start + HEADER;
    }
}
