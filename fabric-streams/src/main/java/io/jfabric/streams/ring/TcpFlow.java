package io.jfabric.streams.ring;

import java.io.IOException;
import java.nio.ByteBuffer;

/** One direction of a TCP connection, with a count of its bytes since the connection began. One thread at a time moves them. */
public final class TcpFlow {
    private volatile long count;

    /** Returns the bytes that have passed. */
    public long count() {
        return count;
    }

    /** Counts the result of a call, and returns it. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // there is one writer
    public long add(long result) {
        if (result > 0) {
            count += result;
        }
        return result;
    }

    /** Returns the bytes that are left in some buffers. */
    public static long remaining(ByteBuffer[] buffers, int offset, int length) {
        long sum = 0;
        for (int i = offset; i < offset + length; i++) {
            sum += buffers[i].remaining();
        }
        return sum;
    }

    /** Reads or writes no more than a number of bytes. */
    long transfer(TcpIo tcp, boolean reads, ByteBuffer[] buffers, int offset, int length, long most)
            throws IOException {
        int last = offset;
        for (; last < offset + length - 1 && buffers[last].remaining() < most; last++) {
            most -= buffers[last].remaining();
        }
        ByteBuffer cut = buffers[last];
        int limit = cut.limit();
        cut.limit(cut.position() + (int) Math.min(most, cut.remaining()));
        try {
            int used = last - offset + 1;
            return add(reads ? tcp.read(buffers, offset, used) : tcp.write(buffers, offset, used));
        } finally {
            cut.limit(limit);
        }
    }
}
