package io.jfabric.streams;

import io.jfabric.streams.core.ByteStream;
import io.jfabric.streams.core.SocketStreams;
import io.jfabric.streams.meeting.StreamSettings;
import io.jfabric.streams.ring.TcpFlow;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousCloseException;
import java.nio.channels.ByteChannel;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.GatheringByteChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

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
 * <p>As on a {@code Socket}, an interrupt does not disturb a platform thread's read or write. Interrupting a virtual thread
 * that waits closes the stream.
 */
public final class StreamSocket implements ByteChannel, GatheringByteChannel {
    private static @Nullable StreamSettings defaults;

    private final Waiting tcp;
    private final ByteStream stream;
    private final SharedSelector.Entry waits;
    private volatile long timeoutNanos;

    StreamSocket(SocketChannel channel, boolean isAccepted) throws IOException {
        try {
            tcp = new Waiting(channel.setOption(StandardSocketOptions.TCP_NODELAY, true), isAccepted);
            stream = new ByteStream(tcp, settings());
            waits = SharedSelector.enter(channel);
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
        stream.connected();
    }

    private static synchronized StreamSettings settings() {
        if (defaults == null) {
            defaults = StreamSettings.of(Map.of(), SelectorProvider.provider(), new DebugLog());
        }
        return defaults;
    }

    /**
     * Connects to any TCP server.
     *
     * @param timeout the longest wait; zero is no limit
     * @throws java.net.ConnectException if the connection is refused
     * @throws java.net.SocketTimeoutException if the time has passed
     */
    public static StreamSocket connect(InetSocketAddress server, Duration timeout) throws IOException {
        int millis = toMillis(timeout);
        SocketChannel channel = SocketChannel.open();
        try {
            channel.socket().connect(server, millis);
        } catch (IOException | RuntimeException e) {
            channel.close();
            throw e;
        }
        return new StreamSocket(channel, false);
    }

    private static long toNanos(Duration timeout) {
        if (timeout.isNegative()) {
            throw new IllegalArgumentException("the time-out is negative: " + timeout);
        }
        return TimeUnit.NANOSECONDS.convert(timeout);
    }

    static int toMillis(Duration timeout) {
        return Math.clamp(Math.ceilDiv(toNanos(timeout), 1_000_000), 0, Integer.MAX_VALUE);
    }

    /** The JDK's channel would close on an interrupt if it blocked, so it never does. */
    private final class Waiting extends ChannelTcp {
        Waiting(SocketChannel channel, boolean isAccepted) {
            super(channel, isAccepted);
        }

        @Override
        public boolean isBlocking() {
            return true;
        }

        @Override
        public long read(ByteBuffer[] targets, int offset, int length) throws IOException {
            return call(SelectionKey.OP_READ, targets, offset, length);
        }

        @Override
        public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
            return call(SelectionKey.OP_WRITE, sources, offset, length);
        }

        private long call(int operation, ByteBuffer[] buffers, int offset, int length) throws IOException {
            boolean reads = operation == SelectionKey.OP_READ;
            long longest = timeoutNanos == 0 ? Long.MAX_VALUE : timeoutNanos;
            boolean wasInterrupted = false;
            try {
                for (long start = System.nanoTime(); ; ) {
                    long count = reads ? super.read(buffers, offset, length) : super.write(buffers, offset, length);
                    if (count != 0 || TcpFlow.remaining(buffers, offset, length) == 0) {
                        return count;
                    }
                    if (Thread.currentThread().isVirtual()
                            && Thread.currentThread().isInterrupted()) {
                        close();
                        throw new ClosedByInterruptException();
                    }
                    wasInterrupted |= !Thread.currentThread().isVirtual() && Thread.interrupted();
                    long left = longest - (System.nanoTime() - start);
                    if (left <= 0) {
                        throw new SocketTimeoutException((reads ? "Read" : "Write") + " timed out");
                    }
                    waits.await(operation, left);
                    if (!channel.isOpen()) {
                        throw new AsynchronousCloseException();
                    }
                }
            } catch (IOException e) {
                throw e.getClass() == IOException.class ? new SocketException(e.getMessage(), e) : e;
            } finally {
                if (wasInterrupted) {
                    Thread.currentThread().interrupt();
                }
            }
        }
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
        return stream.read(tcp, target);
    }

    /** Writes all of a buffer. */
    @Override
    public int write(ByteBuffer source) throws IOException {
        return stream.write(tcp, source);
    }

    /** Writes all of some buffers. */
    @Override
    public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
        return stream.write(tcp, sources, offset, length);
    }

    @Override
    public long write(ByteBuffer[] sources) throws IOException {
        return write(sources, 0, sources.length);
    }

    /** Returns this stream's incoming bytes. Closing them closes the stream. */
    public InputStream inputStream() {
        return SocketStreams.input(stream, tcp, this);
    }

    /** Returns this stream's outgoing bytes, which are not buffered. Closing them closes the stream. */
    public OutputStream outputStream() {
        return SocketStreams.output(stream, tcp, this);
    }

    /** Stops reading. Reads then return -1. */
    public void shutdownInput() throws IOException {
        tcp.channel.shutdownInput();
        stream.inputShutDown();
    }

    /** Ends the stream in this direction. The peer reads all that has been written, and then the end. */
    public void shutdownOutput() throws IOException {
        stream.stopWriting();
        tcp.channel.shutdownOutput();
    }

    /** Returns the path that the bytes take now. It changes once the stream is busy, and again when it has been idle. */
    public StreamPath path() {
        return stream.path();
    }

    /** Says why the bytes take that path, and not a faster one. The text is for people to read, and may change. */
    public String pathReason() {
        return stream.pathReason();
    }

    /** Returns this side's address of the TCP connection. */
    public InetSocketAddress localAddress() {
        return (InetSocketAddress) tcp.channel.socket().getLocalSocketAddress();
    }

    /** Returns the peer's address of the TCP connection. */
    public InetSocketAddress remoteAddress() {
        return (InetSocketAddress) tcp.channel.socket().getRemoteSocketAddress();
    }

    /** Sets an option of the TCP connection. {@code SO_KEEPALIVE} finds a host that has died, and an {@code SO_LINGER} of 0 makes closing a reset. */
    public <T> void setOption(SocketOption<T> option, T value) throws IOException {
        tcp.setOption(stream, option, value);
    }

    @Override
    public boolean isOpen() {
        return tcp.channel.isOpen();
    }

    /** Closes the stream, and ends the calls that wait on it. What has been written arrives even if the process then exits. Closing again does nothing. */
    @Override
    public void close() throws IOException {
        try {
            stream.close(tcp.channel);
        } finally {
            waits.closed();
        }
    }

    @Override
    public String toString() {
        return "StreamSocket[" + path() + ", " + localAddress() + " to " + remoteAddress() + "]";
    }
}
