package io.jfabric.streams;

import io.jfabric.Memory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * The buffer of one message, and then a part of a stream's unread bytes.
 *
 * <pre>
 *  0  id      the receiver's random id for the stream
 *  8  slot    its place in the receiver's table
 * 12  limit   the low 32 bits of the total that the receiver of this message may send
 * 16  offset  the low 32 bits of the count of the stream's bytes before these
 * 20  the stream's next bytes, if any
 * </pre>
 */
final class Chunk {
    static final int HEADER = 20;

    private static final int SLOT = 8;
    private static final int LIMIT = 12;
    private static final int OFFSET = 16;

    final byte[] bytes;
    final Memory memory;
    int start;
    int end;

    @Nullable
    Chunk next;

    private final ByteBuffer fields;

    Chunk(int size) {
        bytes = new byte[size];
        memory = Memory.wrap(bytes);
        fields = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    void setHeader(long id, int slot, long limit, long offset) {
        fields.putLong(0, id).putInt(SLOT, slot).putInt(LIMIT, (int) limit).putInt(OFFSET, (int) offset);
    }

    long id() {
        return fields.getLong(0);
    }

    int slot() {
        return fields.getInt(SLOT);
    }

    int limit() {
        return fields.getInt(LIMIT);
    }

    int offset() {
        return fields.getInt(OFFSET);
    }

    int length() {
        return end - start;
    }
}
