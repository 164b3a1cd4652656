package io.jfabric.net.builtin;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.os.Linux;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Which endpoint an address means. A queue pair's number is reused, and the random connection id tells its owners
 * apart.
 *
 * @param gidHigh the first 8 bytes of the card's GID, read as a little-endian number
 * @param gidLow the last 8
 */
public record Identity(long gidHigh, long gidLow, int queuePair, int connectionId) {
    /** The length of {@link #toBytes()}. */
    public static final int BYTES = 22;

    /** Makes an identity from a GID of 16 bytes. */
    public static Identity of(byte[] gid, int queuePair, int connectionId) {
        ByteBuffer words = ByteBuffer.wrap(gid).order(ByteOrder.LITTLE_ENDIAN);
        return new Identity(words.getLong(), words.getLong(), queuePair, connectionId);
    }

    /** Reads {@link #toBytes()}, which is an address's identity. */
    public static Identity fromBytes(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        return new Identity(in.getLong(), in.getLong(), in.getChar(), in.getInt());
    }

    /** Throws a {@link FabricException} unless an address has an identity of this kind. */
    public static void check(Address address) {
        if (address.identity().length != BYTES) {
            throw new FabricException(
                    Errno.EINVAL, address + " is not an address of " + address.format() + "; has it been cut short?");
        }
    }

    /** Returns a connection id that is not 0, and whose top bit, which has a meaning to a card, is clear. */
    public static int randomConnectionId() {
        return 1 + Math.floorMod(Linux.randomLong(), Integer.MAX_VALUE);
    }

    /** Returns the GID, the queue pair's number and the connection id. */
    public byte[] toBytes() {
        return ByteBuffer.allocate(BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(gidHigh)
                .putLong(gidLow)
                .putChar((char) queuePair)
                .putInt(connectionId)
                .array();
    }

    /** Returns the 16 bytes of the GID. */
    public byte[] gid() {
        return Arrays.copyOf(toBytes(), 2 * Long.BYTES);
    }

    /** Returns the same queue pair under another owner. */
    public Identity withConnectionId(int other) {
        return new Identity(gidHigh, gidLow, queuePair, other);
    }
}
