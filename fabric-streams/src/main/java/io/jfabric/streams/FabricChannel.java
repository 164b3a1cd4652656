package io.jfabric.streams;

import io.jfabric.streams.core.ByteStream;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.util.Arrays;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A TCP channel whose bytes move to a fabric once it is busy, if the other end is jfabric's too. It behaves as the JDK's
 * channel does, and can be registered with the selectors of a {@link FabricSelectorProvider}.
 */
public final class FabricChannel extends SocketChannel {
    /** A call that sends a file's bytes to a channel. */
    @FunctionalInterface
    public interface FileSender {
        /** Calls {@link java.nio.channels.FileChannel#transferTo} for a target, and returns its result. */
        long transferTo(WritableByteChannel target) throws IOException;
    }

    private static final FabricKey[] NO_KEYS = {};

    final SocketChannel jdk;
    final ByteStream stream;
    private final ChannelTcp tcp;
    private final Object keysLock = new Object();
    private volatile FabricKey[] keys = NO_KEYS;
    private @Nullable Socket adaptor;

    FabricChannel(FabricSelectorProvider provider, SocketChannel jdk, boolean isAccepted) {
        super(provider);
        this.jdk = jdk;
        tcp = new ChannelTcp(jdk, isAccepted) {
            @Override
            public void ringsChanged() {
                for (FabricKey key : keys) {
                    key.ringsChanged();
                }
            }
        };
        stream = new ByteStream(tcp, provider.settings);
        noteConnection(isAccepted);
    }

    /** Returns the path that the bytes take now. It changes once the stream is busy, and again when it has been idle. */
    public StreamPath path() {
        return stream.path();
    }

    /** Says why the bytes take that path, and not a faster one. The text is for people to read, and may change. */
    public String pathReason() {
        return stream.pathReason();
    }

    /**
     * Sends a file's bytes with {@code sendfile}, as in {@code send(target -> file.transferTo(0, size, target))}. The JDK
     * does that only for its own channels, and would copy the bytes to this one.
     */
    public long send(FileSender sender) throws IOException {
        try {
            return stream.send(() -> sender.transferTo(jdk));
        } catch (IOException e) {
            throw followClose(e);
        }
    }

    void add(FabricKey key) {
        synchronized (keysLock) {
            FabricKey[] more = Arrays.copyOf(keys, keys.length + 1);
            more[keys.length] = key;
            keys = more;
        }
    }

    void remove(FabricKey key) {
        synchronized (keysLock) {
            keys = keys.length == 1 && keys[0].equals(key)
                    ? NO_KEYS
                    : Arrays.stream(keys).filter(other -> !other.equals(key)).toArray(FabricKey[]::new);
        }
    }

    boolean noteConnection(boolean isConnected) {
        if (isConnected) {
            stream.connected();
        }
        return isConnected;
    }

    /** The JDK closes its channel on an interrupt, and when a connect fails. */
    IOException followClose(IOException failure) throws IOException {
        if (!jdk.isOpen()) {
            close();
        }
        return failure;
    }

    @Override
    public boolean connect(SocketAddress remote) throws IOException {
        try {
            return noteConnection(jdk.connect(remote));
        } catch (IOException e) {
            throw followClose(e);
        }
    }

    @Override
    public boolean finishConnect() throws IOException {
        try {
            return noteConnection(jdk.finishConnect());
        } catch (IOException e) {
            throw followClose(e);
        }
    }

    @Override
    public int read(ByteBuffer target) throws IOException {
        try {
            return stream.read(tcp, target);
        } catch (IOException e) {
            throw followClose(e);
        }
    }

    @Override
    public long read(ByteBuffer[] targets, int offset, int length) throws IOException {
        try {
            return stream.read(tcp, targets, offset, length);
        } catch (IOException e) {
            throw followClose(e);
        }
    }

    @Override
    public int write(ByteBuffer source) throws IOException {
        try {
            return stream.write(tcp, source);
        } catch (IOException e) {
            throw followClose(e);
        }
    }

    @Override
    public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
        try {
            return stream.write(tcp, sources, offset, length);
        } catch (IOException e) {
            throw followClose(e);
        }
    }

    @Override
    public SocketChannel bind(@Nullable SocketAddress local) throws IOException {
        jdk.bind(local);
        return this;
    }

    @Override
    public <T> SocketChannel setOption(SocketOption<T> name, T value) throws IOException {
        tcp.setOption(stream, name, value);
        return this;
    }

    @Override
    public <T> T getOption(SocketOption<T> name) throws IOException {
        return name.equals(StandardSocketOptions.TCP_NODELAY)
                ? name.type().cast(stream.noDelay())
                : jdk.getOption(name);
    }

    @Override
    public Set<SocketOption<?>> supportedOptions() {
        return jdk.supportedOptions();
    }

    @Override
    public SocketChannel shutdownInput() throws IOException {
        jdk.shutdownInput();
        stream.inputShutDown();
        return this;
    }

    @Override
    public SocketChannel shutdownOutput() throws IOException {
        stream.stopWriting();
        jdk.shutdownOutput();
        return this;
    }

    @Override
    public Socket socket() {
        synchronized (keysLock) {
            if (adaptor == null) {
                adaptor = SocketAdaptor.of(this);
            }
            return adaptor;
        }
    }

    @Override
    public boolean isConnected() {
        return jdk.isConnected();
    }

    @Override
    public boolean isConnectionPending() {
        return jdk.isConnectionPending();
    }

    @Override
    public @Nullable SocketAddress getRemoteAddress() throws IOException {
        return jdk.getRemoteAddress();
    }

    @Override
    public @Nullable SocketAddress getLocalAddress() throws IOException {
        return jdk.getLocalAddress();
    }

    @Override
    protected void implCloseSelectableChannel() throws IOException {
        stream.close(jdk);
    }

    @Override
    protected void implConfigureBlocking(boolean blocks) throws IOException {
        jdk.configureBlocking(blocks);
    }

    @Override
    public String toString() {
        return jdk.toString();
    }
}
