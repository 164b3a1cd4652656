package io.jfabric.net;

import io.jfabric.Address;
import io.jfabric.net.builtin.Identity;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Packets as a peer without extensions writes them, by hand and not by way of the layouts. */
final class Forged {
    private Forged() {}

    /** An eager tagged message. */
    static byte[] eager(Address from, int messageId, long tag, int size) {
        return taggedRequest(65, from, messageId, size, tag);
    }

    /** One byte of a tagged medium message. */
    static byte[] mediumByte(Address from, int messageId, long tag, long size, long offset) {
        return taggedRequest(67, from, messageId, 1, size, offset, tag);
    }

    /** A request with its type's own fields, its sender's connection id, and a payload of zeros. */
    private static byte[] taggedRequest(int type, Address from, int messageId, int payloadSize, long... fields) {
        ByteBuffer packet = ByteBuffer.allocate(12 + fields.length * Long.BYTES + payloadSize)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put((byte) type)
                .put((byte) 4)
                .putShort((short) 0x800c)
                .putInt(messageId);
        for (long field : fields) {
            packet.putLong(field);
        }
        return packet.putInt(Identity.fromBytes(from.identity()).connectionId()).array();
    }
}
