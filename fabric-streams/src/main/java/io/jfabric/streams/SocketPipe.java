package io.jfabric.streams;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Arrays;

/** The bytes of a stream that stay on its socket. */
final class SocketPipe implements Pipe {
    /** The JDK copies all of a heap buffer for each call, however little the socket takes. */
    private static final int HEAP_BYTES = 256 << 10;

    private final SocketChannel socket;

    /** The first bytes of an ordinary client, which were read to see whether they are a greeting. */
    private final ByteBuffer first;

    private int ready;

    SocketPipe(SocketChannel socket, ByteBuffer first) {
        this.socket = socket;
        this.first = first;
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        if (!first.hasRemaining()) {
            return readSocket(target);
        }
        int count = Math.min(first.remaining(), target.remaining());
        target.put(first.slice(first.position(), count));
        first.position(first.position() + count);
        return count + Math.max(0, readSocket(target));
    }

    private int readSocket(ByteBuffer target) throws IOException {
        int limit = cut(target);
        try {
            return socket.read(target);
        } finally {
            target.limit(limit);
        }
    }

    /** Lowers a large heap buffer's limit, and returns the old one. */
    private static int cut(ByteBuffer buffer) {
        int limit = buffer.limit();
        if (!buffer.isDirect() && buffer.remaining() > HEAP_BYTES) {
            buffer.limit(buffer.position() + HEAP_BYTES);
        }
        return limit;
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        int limit = cut(source);
        try {
            return socket.write(source);
        } finally {
            source.limit(limit);
        }
    }

    @Override
    public long write(ByteBuffer[] sources, int offset, int count) throws IOException {
        int taken = 0;
        for (long onHeap = 0; taken < count; taken++) {
            ByteBuffer next = sources[offset + taken];
            onHeap += next.isDirect() ? 0 : next.remaining();
            if (onHeap > HEAP_BYTES) {
                long written = socket.write(sources, offset, taken);
                return written > 0
                                || Arrays.stream(sources, offset, offset + taken)
                                        .anyMatch(ByteBuffer::hasRemaining)
                        ? written
                        : write(next);
            }
        }
        return count == 1 ? socket.write(sources[offset]) : socket.write(sources, offset, count);
    }

    @Override
    public int readyOperations() {
        return first.hasRemaining() ? ready | SelectionKey.OP_READ : ready;
    }

    @Override
    public void reported() {
        ready = 0;
    }

    @Override
    public int socketInterest(int wanted) {
        return wanted & (SelectionKey.OP_READ | SelectionKey.OP_WRITE);
    }

    @Override
    public void onSocket(int operations) {
        ready = operations;
    }

    @Override
    public void shutdownInput() throws IOException {
        socket.shutdownInput();
    }

    @Override
    public void shutdownOutput() throws IOException {
        socket.shutdownOutput();
    }

    @Override
    public void close(boolean resets) {}
}
