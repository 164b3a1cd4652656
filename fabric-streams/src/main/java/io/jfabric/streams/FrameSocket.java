package io.jfabric.streams;

import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** Sends and takes the frames of a greeting. It never reads past a frame, since the stream's own bytes may follow. */
final class FrameSocket {
    private final SocketChannel socket;
    private final boolean isClient;
    private final ByteBuffer prefix = ByteBuffer.allocate(Frame.PREFIX_BYTES);
    private @Nullable ByteBuffer body;
    private boolean sawMagic;
    private boolean foreign;

    FrameSocket(SocketChannel socket, boolean isClient) {
        this.socket = socket;
        this.isClient = isClient;
    }

    /** A greeting's few frames fit in any socket's buffer. */
    void send(Frame frame) throws IOException {
        ByteBuffer bytes = frame.encode(isClient);
        socket.write(bytes);
        if (bytes.hasRemaining()) {
            throw new ProtocolException("the peer does not read the greeting");
        }
    }

    /** Returns the next frame, or {@code null} if it has not come or the peer {@linkplain #isForeign is foreign}. */
    @Nullable
    Frame receive() throws IOException {
        if (body == null) {
            boolean ended = socket.read(prefix) < 0;
            int known = Math.min(prefix.position(), Frame.MAGIC_BYTES);
            boolean differs =
                    !prefix.slice(0, known).equals(Frame.magic(!isClient).limit(known));
            if (!sawMagic && (differs || (ended && known < Frame.MAGIC_BYTES))) {
                foreign = true;
                return null;
            }
            sawMagic |= known == Frame.MAGIC_BYTES;
            if (ended) {
                throw hungUp();
            }
            if (differs || (!prefix.hasRemaining() && prefix.getChar(Frame.MAGIC_BYTES) > Frame.MAX_BYTES)) {
                throw new ProtocolException("the peer's greeting is malformed");
            }
            if (prefix.hasRemaining()) {
                return null;
            }
            body = ByteBuffer.allocate(prefix.getChar(Frame.MAGIC_BYTES));
        }
        if (socket.read(body) < 0) {
            throw hungUp();
        }
        if (body.hasRemaining()) {
            return null;
        }
        Frame frame = Frame.decode(body.array());
        body = null;
        prefix.clear();
        return frame;
    }

    private static IOException hungUp() {
        return new SocketException("Connection reset: the peer has hung up in the middle of its greeting");
    }

    /** Tells whether the peer has started with something else than a greeting, or has ended without one. */
    boolean isForeign() {
        return foreign;
    }

    /** Tells whether the peer has begun a greeting for certain. */
    boolean hasGreeted() {
        return sawMagic;
    }

    /** Returns what has been read from a peer that has not greeted. */
    ByteBuffer firstBytes() {
        return prefix.flip();
    }
}
