package io.jfabric.spark.transfer;

import io.jfabric.Address;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * Asks for a range of the bytes of some blocks, as if those lay end to end. A {@code length} of 0 asks for the blocks'
 * sizes instead, 8 bytes each. The reply has the tag {@code tag}, and is empty if the server cannot serve the request.
 *
 * <pre>
 *  0  secret   16 bytes, from the server's contact
 * 16  tag       8
 * 24  offset    8
 * 32  length    4
 * 36  count     4
 * 40  count times: shuffle 4, map 8, start 4, end 4
 *     the rest is the address to which the reply goes
 * </pre>
 */
record BlockRequest(UUID secret, Address replyTo, long tag, List<Block> blocks, long offset, int length) {
    static final int MAX_LENGTH = 2 << 20;

    /** A request is injected, so that it arrives whole whatever its sender does next. */
    static final int MAX_BYTES = 4096;

    /** As many as leave room for an address. */
    static final int MAX_BLOCKS = 192;

    private static final int HEADER = 40;
    private static final int BLOCK = 20;

    byte[] toBytes() {
        byte[] address = replyTo.toBytes();
        ByteBuffer out = ByteBuffer.allocate(HEADER + blocks.size() * BLOCK + address.length)
                .putLong(secret.getMostSignificantBits())
                .putLong(secret.getLeastSignificantBits())
                .putLong(tag)
                .putLong(offset)
                .putInt(length)
                .putInt(blocks.size());
        for (Block block : blocks) {
            out.putInt(block.shuffle())
                    .putLong(block.map())
                    .putInt(block.start())
                    .putInt(block.end());
        }
        return out.put(address).array();
    }

    /** Reads a request, or throws an {@link IllegalArgumentException} if it is malformed or has another secret. */
    static BlockRequest parse(ByteBuffer in, UUID secret) {
        if (in.remaining() < HEADER
                || ((in.getLong() ^ secret.getMostSignificantBits())
                                | (in.getLong() ^ secret.getLeastSignificantBits()))
                        != 0) {
            throw new IllegalArgumentException("it is not from this application");
        }
        long tag = in.getLong();
        long offset = in.getLong();
        int length = in.getInt();
        int count = in.getInt();
        if (offset < 0 || length < 0 || length > MAX_LENGTH || count < 1 || count > in.remaining() / BLOCK) {
            throw new IllegalArgumentException("it is malformed");
        }
        List<Block> blocks = new ArrayList<>(count);
        while (blocks.size() < count) {
            blocks.add(new Block(in.getInt(), in.getLong(), in.getInt(), in.getInt()));
        }
        byte[] address = new byte[in.remaining()];
        in.get(address);
        return new BlockRequest(secret, Address.fromBytes(address), tag, blocks, offset, length);
    }
}
