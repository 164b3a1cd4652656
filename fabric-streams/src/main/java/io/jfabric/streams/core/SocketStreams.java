package io.jfabric.streams.core;

import io.jfabric.streams.ring.TcpIo;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.SocketException;
import java.nio.ByteBuffer;

/** Shows a {@link ByteStream} as the two streams of a {@link java.net.Socket}. */
public final class SocketStreams {
    private SocketStreams() {}

    /** Returns {@code TCP_NODELAY}, with the exceptions of a socket. */
    public static boolean noDelay(ByteStream stream) throws SocketException {
        try {
            return stream.noDelay();
        } catch (IOException e) {
            throw ofSocket(e);
        }
    }

    /** Sets {@code TCP_NODELAY}, with the exceptions of a socket. */
    public static void setNoDelay(ByteStream stream, boolean value) throws SocketException {
        try {
            stream.setNoDelay(value);
        } catch (IOException e) {
            throw ofSocket(e);
        }
    }

    private static SocketException ofSocket(IOException failure) {
        return failure instanceof SocketException own ? own : new SocketException("Socket is closed", failure);
    }

    public static InputStream input(ByteStream stream, TcpIo tcp, Closeable socket) {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
            }

            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                ByteBuffer target = ByteBuffer.wrap(bytes, offset, length);
                return length == 0 ? 0 : stream.read(tcp, target);
            }

            @Override
            public int available() throws IOException {
                return stream.available(tcp);
            }

            @Override
            public void close() throws IOException {
                socket.close();
            }
        };
    }

    public static OutputStream output(ByteStream stream, TcpIo tcp, Closeable socket) {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                ByteBuffer source = ByteBuffer.wrap(bytes, offset, length);
                if (length > 0) {
                    stream.write(tcp, source);
                }
            }

            @Override
            public void close() throws IOException {
                socket.close();
            }
        };
    }
}
