package io.jfabric.efa;

import io.jfabric.Address;
import io.jfabric.efa.device.Identity;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Packets as a peer without extensions writes them, by hand and not by way of the layouts. */
final class Forged {
    private Forged() {}

    /** An eager tagged message, with its sender's connection id. */
    static byte[] eager(Address from, int messageId, long tag, int size) {
        return ByteBuffer.allocate(20 + size)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put((byte) 65)
                .put((byte) 4)
                .putShort((short) 0x800c)
                .putInt(messageId)
                .putLong(tag)
                .putInt(Identity.fromBytes(from.identity()).connectionId())
                .array();
    }

    /** One byte of a tagged medium message, with its sender's connection id. */
    static byte[] mediumByte(Address from, int messageId, long tag, long size, long offset) {
        return ByteBuffer.allocate(37)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put((byte) 67)
                .put((byte) 4)
                .putShort((short) 0x800c)
                .putInt(messageId)
                .putLong(size)
                .putLong(offset)
                .putLong(tag)
                .putInt(Identity.fromBytes(from.identity()).connectionId())
                .array();
    }
}
