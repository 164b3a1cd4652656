package io.jfabric.streams;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.SocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.ByteChannel;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.GatheringByteChannel;
import java.nio.channels.NotYetConnectedException;
import java.nio.channels.ScatteringByteChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A stream that never waits, for an event loop. It behaves like a {@link SocketChannel} in non-blocking mode: a read or a write moves
 * what it can, which may be nothing, and the {@link StreamLoop} says when to try again.
 *
 * <p>A stream takes over a socket. Go on using that for options and addresses, but for nothing else. Once the stream has been
 * registered, only its loop's thread may call it, except for the methods that only tell its state.
 *
 * <p>A read returns -1 after the last byte of a peer that has closed the stream or shut its output down. If the peer's process dies
 * while the stream takes a fabric, the read throws a {@link java.net.SocketException} instead.
 */
public final class StreamChannel implements ByteChannel, GatheringByteChannel, ScatteringByteChannel {
    private final SocketChannel socket;
    private final boolean isServer;
    private volatile @Nullable StreamConnection connection;
    private volatile boolean open = true;
    private volatile boolean connected;
    private volatile boolean inputShutdown;
    private volatile boolean outputShutdown;
    private boolean connecting;

    private StreamChannel(SocketChannel socket, boolean isServer) throws IOException {
        this.socket = socket;
        this.isServer = isServer;
        connected = isServer;
        socket.configureBlocking(false);
    }

    /** Makes a client's stream from a socket that is not connected. Register it, and then {@link #connect}. */
    public static StreamChannel client(SocketChannel socket) throws IOException {
        return new StreamChannel(socket, false);
    }

    /**
     * Makes a server's stream from a socket that has just been accepted. It can be used as soon as it has been registered: until the
     * greeting has ended, reads return 0, and writes are kept, up to 64 KiB. The client may be an ordinary TCP client. The stream is ready for {@code OP_CONNECT} once the greeting has ended, or {@code FI_STREAMS_GREETING_WAIT} has passed.
     */
    public static StreamChannel accepted(SocketChannel socket) throws IOException {
        return new StreamChannel(socket, true);
    }

    /**
     * Gives this stream to a loop, with no {@linkplain #interest interest} yet. Registering it there again replaces its handler.
     *
     * @throws IllegalStateException if it has another loop, whose endpoint it cannot leave
     */
    public void register(StreamLoop loop, ReadyHandler handler) throws IOException {
        checkOpen();
        StreamConnection known = connection;
        if (known == null) {
            known = new StreamConnection(loop, socket, requireNonNull(handler));
            connection = known;
            if (isServer) {
                known.accept();
            }
        } else if (known.loop.equals(loop)) {
            known.handler = requireNonNull(handler);
        } else {
            throw new IllegalStateException("a stream cannot move to another event loop");
        }
    }

    /** Sets what the handler is to hear of: any of {@link SelectionKey#OP_CONNECT}, {@code OP_READ} and {@code OP_WRITE}. */
    public void interest(int operations) {
        if (open) {
            registered().setInterest(operations);
        }
    }

    /** Starts to connect to a fabric server. Call {@link #finishConnect} when the stream is ready for {@code OP_CONNECT}. */
    public void connect(SocketAddress server) throws IOException {
        connect(server, true);
    }

    /** Starts to connect to an ordinary TCP server. No greeting is sent, and the bytes stay on the socket. */
    public void connectWithoutGreeting(SocketAddress server) throws IOException {
        connect(server, false);
    }

    private void connect(SocketAddress server, boolean greets) throws IOException {
        checkOpen();
        if (connected || connecting) {
            throw connected ? new AlreadyConnectedException() : new ConnectionPendingException();
        }
        registered().connect(server, greets);
        connecting = true;
    }

    /**
     * Tells whether the stream is connected.
     *
     * @throws java.net.ConnectException if the connection is refused, or the server is no fabric server. The stream is then closed
     */
    public boolean finishConnect() throws IOException {
        checkOpen();
        try {
            connected = connected || registered().isEstablished();
            return connected;
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        checkConnected();
        if (target.isReadOnly()) {
            throw new IllegalArgumentException("the buffer is read-only");
        }
        return inputShutdown ? -1 : registered().read(target);
    }

    @Override
    public long read(ByteBuffer[] targets, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, targets.length);
        long total = 0;
        for (int i = offset; i < offset + length; i++) {
            int count;
            try {
                count = targets[i].hasRemaining() ? read(targets[i]) : 0;
            } catch (IOException e) {
                if (total > 0) {
                    return total; // the next read fails too
                }
                throw e;
            }
            if (count < 0) {
                return total == 0 ? -1 : total;
            }
            total += count;
            if (targets[i].hasRemaining()) {
                break;
            }
        }
        return total;
    }

    @Override
    public long read(ByteBuffer[] targets) throws IOException {
        return read(targets, 0, targets.length);
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        checkWritable();
        return registered().write(source);
    }

    @Override
    public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, sources.length);
        checkWritable();
        return registered().write(sources, offset, length);
    }

    @Override
    public long write(ByteBuffer[] sources) throws IOException {
        return write(sources, 0, sources.length);
    }

    /** Returns what to give to one call of {@link java.nio.channels.FileChannel#transferTo}: the socket itself if the kernel can send the file, or else this stream. */
    public WritableByteChannel transferTarget() throws IOException {
        checkWritable();
        return registered().isBare() ? socket : this;
    }

    /** Discards the bytes that have arrived, and all later ones. Reads then return -1. */
    public void shutdownInput() throws IOException {
        checkConnected();
        if (!inputShutdown) {
            inputShutdown = true;
            registered().shutdownInput();
        }
    }

    /** Ends the stream in this direction. The peer reads all that has been written, and then the end. */
    public void shutdownOutput() throws IOException {
        checkConnected();
        if (!outputShutdown) {
            outputShutdown = true;
            registered().shutdownOutput();
        }
    }

    /** Tells whether this stream has been accepted or has finished connecting, and is still open. */
    public boolean isConnected() {
        return connected && open;
    }

    /** Tells whether {@link #shutdownInput} has been called. */
    public boolean isInputShutdown() {
        return inputShutdown;
    }

    /** Tells whether {@link #shutdownOutput} has been called. */
    public boolean isOutputShutdown() {
        return outputShutdown;
    }

    /** Returns the path that the bytes take. */
    public StreamPath path() {
        StreamConnection known = connection;
        return known == null ? StreamPath.UNDECIDED : known.path;
    }

    /** Says why the bytes take that path, and not a faster one. The text is for people to read, and may change. */
    public String pathReason() {
        StreamConnection known = connection;
        return known == null ? "the stream is not registered" : known.reason;
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    /**
     * Closes the stream. What has been written still arrives, as long as the loop runs or is closed in good order. If the socket's
     * {@code SO_LINGER} is 0, the peer sees a reset instead of an end. Closing again does nothing.
     */
    @Override
    public void close() throws IOException {
        if (open) {
            open = false;
            StreamConnection known = connection;
            if (known == null) {
                socket.close();
            } else if (!known.isClosed()) {
                known.linger(isServer);
            }
        }
    }

    boolean owesBytes() {
        StreamConnection known = connection;
        return known != null && known.owesBytes();
    }

    private StreamConnection registered() {
        StreamConnection known = connection;
        if (known == null) {
            throw new IllegalStateException("register the stream with a loop first");
        }
        return known;
    }

    private void checkOpen() throws ClosedChannelException {
        StreamConnection known = connection;
        if (!open || (known != null && known.isClosed())) {
            throw new ClosedChannelException();
        }
    }

    private void checkConnected() throws ClosedChannelException {
        checkOpen();
        if (!connected) {
            throw new NotYetConnectedException();
        }
    }

    private void checkWritable() throws ClosedChannelException {
        checkConnected();
        if (outputShutdown) {
            throw new ClosedChannelException();
        }
    }

    @Override
    public String toString() {
        return "StreamChannel[" + path() + ", " + socket + "]";
    }
}
