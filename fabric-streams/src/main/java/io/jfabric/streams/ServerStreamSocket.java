package io.jfabric.streams;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.time.Duration;

/**
 * Listens on a TCP port for {@link StreamSocket}s, and for ordinary TCP clients too. Any thread may use it.
 *
 * {@snippet :
 * try (ServerStreamSocket server = ServerStreamSocket.listen(new InetSocketAddress(7000));
 *         StreamSocket client = server.accept()) {
 *     client.inputStream().transferTo(client.outputStream());
 * }
 * }
 */
public final class ServerStreamSocket implements Closeable {
    /** The kernel cuts this down to its own limit. */
    private static final int BACKLOG = 4096;

    private final ServerSocketChannel listener;

    private ServerStreamSocket(ServerSocketChannel listener) {
        this.listener = listener;
    }

    /** Listens at an address, whose port may be 0 for any. */
    public static ServerStreamSocket listen(InetSocketAddress address) throws IOException {
        ServerSocketChannel listener = ServerSocketChannel.open();
        try {
            return new ServerStreamSocket(listener.bind(address, BACKLOG));
        } catch (IOException | RuntimeException e) {
            listener.close();
            throw e;
        }
    }

    /** Returns the address at which this listens. */
    public InetSocketAddress localAddress() {
        return (InetSocketAddress) listener.socket().getLocalSocketAddress();
    }

    /** Waits for a client. */
    public StreamSocket accept() throws IOException {
        return new StreamSocket(listener.socket().accept().getChannel(), true);
    }

    /** Sets how long {@link #accept} may wait before it throws a {@link java.net.SocketTimeoutException}. Zero, the default, is no limit. */
    public void setTimeout(Duration timeout) throws IOException {
        listener.socket().setSoTimeout(StreamSocket.toMillis(timeout));
    }

    /** Stops listening. The streams that have been accepted stay open. */
    @Override
    public void close() throws IOException {
        listener.close();
    }
}
