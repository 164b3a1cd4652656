package io.jfabric.streams;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ByteChannel;
import java.nio.channels.Channels;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.GatheringByteChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * A stream whose calls wait, like a {@link java.net.Socket}. A virtual thread that waits gives up its carrier. One thread may read
 * while another writes, and any may close.
 *
 * {@snippet :
 * try (StreamSocket stream = StreamSocket.connect(new InetSocketAddress("localhost", 7000), Duration.ofSeconds(5))) {
 *     stream.outputStream().write("hello".getBytes());
 *     stream.shutdownOutput();
 *     IO.println(new String(stream.inputStream().readAllBytes()) + " came by " + stream.path());
 * }
 * }
 *
 * <p>A read returns -1 after the last byte of a peer that has closed the stream or shut its output down. If the peer's process dies
 * while the stream takes a fabric, the read throws a {@link java.net.SocketException} instead. Interrupting a thread that waits closes
 * the stream.
 */
public final class StreamSocket implements ByteChannel, GatheringByteChannel {
    private static final long CLOSING_STEP_NANOS = 200_000;

    private final SharedLoop shared;
    private final SocketChannel socket;
    private final StreamChannel channel;
    private final Waiter reader;
    private final Waiter writer;
    private volatile long timeoutNanos;

    StreamSocket(SharedLoop shared, SocketChannel socket, boolean accepted) throws IOException {
        this.shared = shared;
        this.socket = socket;
        reader = new Waiter(shared, this::updateInterest);
        writer = new Waiter(shared, this::updateInterest);
        shared.lock.lock();
        try {
            socket.setOption(StandardSocketOptions.TCP_NODELAY, true);
            channel = accepted ? StreamChannel.accepted(socket) : StreamChannel.client(socket);
            channel.register(shared.loop, this::ready);
            shared.wake();
        } catch (IOException e) {
            socket.close();
            throw e;
        } finally {
            shared.lock.unlock();
        }
    }

    /**
     * Connects to a {@link ServerStreamSocket}, or to any other fabric server.
     *
     * @param timeout the longest wait, greeting included; zero is no limit
     * @throws java.net.ConnectException if the connection is refused, or the server is no fabric server
     * @throws java.net.SocketTimeoutException if the time has passed
     */
    public static StreamSocket connect(InetSocketAddress server, Duration timeout) throws IOException {
        return connect(SharedLoop.next(), server, timeout);
    }

    static StreamSocket connect(SharedLoop shared, InetSocketAddress server, Duration timeout) throws IOException {
        long nanos = toNanos(timeout);
        if (server.isUnresolved()) {
            throw new UnknownHostException(server.getHostString());
        }
        StreamSocket stream = new StreamSocket(shared, SocketChannel.open(), false);
        stream.writer.begin();
        try {
            stream.channel.connect(server);
            shared.wake();
            while (!stream.channel.finishConnect()) {
                stream.writer.pause(nanos, "Connect");
            }
            return stream;
        } catch (IOException | RuntimeException e) {
            stream.channel.close();
            shared.wake();
            throw e;
        } finally {
            stream.writer.end();
        }
    }

    private static long toNanos(Duration timeout) {
        if (timeout.isNegative()) {
            throw new IllegalArgumentException("the time-out is negative: " + timeout);
        }
        return TimeUnit.NANOSECONDS.convert(timeout);
    }

    private void updateInterest() {
        int writing = channel.isConnected() ? SelectionKey.OP_WRITE : SelectionKey.OP_CONNECT;
        channel.interest((reader.sleeps() ? SelectionKey.OP_READ : 0) | (writer.sleeps() ? writing : 0));
    }

    private void ready(int operations) {
        if ((operations & SelectionKey.OP_READ) != 0) {
            reader.signal();
        }
        if ((operations & ~SelectionKey.OP_READ) != 0) {
            writer.signal();
        }
        updateInterest();
    }

    /**
     * Sets how long a read may wait for a byte, and a write for room. They then throw a {@link java.net.SocketTimeoutException}, and the stream
     * can still be used; a buffer's position shows how far a write has come. Zero, the default, is no limit.
     */
    public void setTimeout(Duration timeout) {
        timeoutNanos = toNanos(timeout);
    }

    /** Reads at least one byte if the buffer has room, or returns -1 at the end of the stream. */
    @Override
    public int read(ByteBuffer target) throws IOException {
        reader.begin();
        try {
            int count;
            while ((count = channel.read(target)) == 0 && target.hasRemaining()) {
                pause(reader, "Read");
            }
            return count;
        } finally {
            reader.end();
        }
    }

    /** Writes all of a buffer. */
    @Override
    public int write(ByteBuffer source) throws IOException {
        int total = source.remaining();
        writer.begin();
        try {
            do {
                wrote(channel.write(source), source.hasRemaining());
            } while (source.hasRemaining());
            return total;
        } finally {
            writer.end();
        }
    }

    /** Writes all of some buffers. */
    @Override
    public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
        Objects.checkFromIndexSize(offset, length, sources.length);
        int end = offset + length;
        long total = 0;
        writer.begin();
        try {
            do {
                long count = channel.write(sources, offset, end - offset);
                total += count;
                while (offset < end && !sources[offset].hasRemaining()) {
                    offset++;
                }
                wrote(count, offset < end);
            } while (offset < end);
            return total;
        } finally {
            writer.end();
        }
    }

    @Override
    public long write(ByteBuffer[] sources) throws IOException {
        return write(sources, 0, sources.length);
    }

    private void wrote(long count, boolean hasMore) throws IOException {
        if (channel.path() == StreamPath.UNDECIDED) {
            shared.wake(); // a timer now limits the wait for the greeting
        }
        if (count > 0) {
            writer.progressed();
            if (hasMore) {
                writer.giveWay();
            }
        } else if (hasMore) {
            pause(writer, "Write");
        }
    }

    private void pause(Waiter waiter, String what) throws IOException {
        try {
            waiter.pause(timeoutNanos, what);
        } catch (ClosedByInterruptException e) {
            startClosing();
            throw e;
        }
        if (!channel.isOpen()) {
            throw new AsynchronousCloseException();
        }
    }

    /** Returns this stream's incoming bytes. Closing them closes the stream. */
    public InputStream inputStream() {
        return Channels.newInputStream(this);
    }

    /** Returns this stream's outgoing bytes, which are not buffered. Closing them closes the stream. */
    public OutputStream outputStream() {
        return Channels.newOutputStream(this);
    }

    /** Discards the bytes that have arrived, and all later ones. Reads then return -1. */
    public void shutdownInput() throws IOException {
        shared.lock.lock();
        try {
            channel.shutdownInput();
            reader.signal();
        } finally {
            shared.lock.unlock();
        }
    }

    /** Ends the stream in this direction. The peer reads all that has been written, and then the end. */
    public void shutdownOutput() throws IOException {
        shared.lock.lock();
        try {
            channel.shutdownOutput();
            writer.signal();
            shared.wake();
        } finally {
            shared.lock.unlock();
        }
    }

    /** Returns the path that the bytes take. On the server's side, that is decided by the time that a read has returned. */
    public StreamPath path() {
        return channel.path();
    }

    /** Says why the bytes take that path, and not a faster one. The text is for people to read, and may change. */
    public String pathReason() {
        return channel.pathReason();
    }

    /** Returns this side's address of the TCP connection. */
    public InetSocketAddress localAddress() {
        return (InetSocketAddress) socket.socket().getLocalSocketAddress();
    }

    /** Returns the peer's address of the TCP connection. */
    public InetSocketAddress remoteAddress() {
        return (InetSocketAddress) socket.socket().getRemoteSocketAddress();
    }

    /** Sets an option of the TCP connection. {@code SO_KEEPALIVE} finds a host that has died, and an {@code SO_LINGER} of 0 makes closing a reset. */
    public <T> void setOption(SocketOption<T> option, T value) throws IOException {
        socket.setOption(option, value);
    }

    @Override
    public boolean isOpen() {
        return channel.isOpen();
    }

    /**
     * Closes the stream, and ends the calls that wait on it. What has been written arrives even if the process then exits; on a card,
     * this waits up to 30 seconds for that. Closing again does nothing.
     */
    @Override
    public void close() throws IOException {
        while (startClosing() && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(CLOSING_STEP_NANOS);
        }
    }

    /** Tells whether bytes have yet to leave. */
    private boolean startClosing() throws IOException {
        shared.lock.lock();
        try {
            if (channel.isOpen()) {
                channel.close();
                reader.signal();
                writer.signal();
                shared.wake();
            }
            return channel.owesBytes();
        } finally {
            shared.lock.unlock();
        }
    }

    @Override
    public String toString() {
        return "StreamSocket[" + path() + ", " + localAddress() + " to " + remoteAddress() + "]";
    }
}
