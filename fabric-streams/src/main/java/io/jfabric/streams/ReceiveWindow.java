package io.jfabric.streams;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A stream's unread bytes, and how many more its peer may send. An empty one holds no memory. */
final class ReceiveWindow {
    static final int FIRST_SIZE = 64 << 10;

    /** On shared memory, a window that fits the ring spares its writer the wait for a marker. A card's must cover its round trip. */
    private static final int LARGEST_ON_SHM = 256 << 10;

    private static final int LARGEST_ON_A_CARD = 1 << 20;

    private final StreamEndpoint home;
    private @Nullable Chunk first;
    private @Nullable Chunk last;
    private int size = FIRST_SIZE;
    private long received;
    private long consumed;
    private long grownAt;
    private long announced;

    ReceiveWindow(StreamEndpoint home) {
        this.home = home;
    }

    long received() {
        return received;
    }

    boolean isEmpty() {
        return received == consumed;
    }

    boolean hasRoomFor(Chunk message) {
        return received + message.length() <= announced;
    }

    /** Adds a message's bytes, and tells whether it has kept the chunk. Short ones are copied, so that chunks are half full on average. */
    boolean add(Chunk message) {
        received += message.length();
        if (last != null && last.end + message.length() <= last.bytes.length) {
            System.arraycopy(message.bytes, message.start, last.bytes, last.end, message.length());
            last.end += message.length();
            return false;
        }
        if (last == null) {
            first = message;
        } else {
            last.next = message;
        }
        last = message;
        return true;
    }

    /** Moves bytes to a buffer, or with none drops them all. The window doubles each time that a reader which keeps up has used it all. */
    int read(@Nullable ByteBuffer target) {
        long before = consumed;
        for (Chunk chunk; (chunk = first) != null && (target == null || target.hasRemaining()); ) {
            int count = target == null ? chunk.length() : Math.min(chunk.length(), target.remaining());
            if (target != null) {
                target.put(chunk.bytes, chunk.start, count);
            }
            chunk.start += count;
            consumed += count;
            if (chunk.length() == 0) {
                first = chunk.next;
                home.giveBack(chunk);
            }
        }
        if (first == null) {
            last = null;
            if (size < (home.path == StreamPath.SHM ? LARGEST_ON_SHM : LARGEST_ON_A_CARD)
                    && consumed - grownAt >= size) {
                size *= 2;
                grownAt = consumed;
            }
        }
        return (int) (consumed - before);
    }

    /** Returns the total that the peer may send. */
    long limit() {
        return consumed + size;
    }

    /** Tells whether the limit has risen enough to be worth a message of its own. */
    boolean owesLimit() {
        return limit() - announced >= size / 4;
    }

    void announced() {
        announced = limit();
    }
}
