package io.jfabric.streams;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The JDK's listening channel, whose connections become {@link FabricChannel}s. */
final class FabricServerChannel extends ServerSocketChannel {
    final ServerSocketChannel jdk;
    private final FabricSelectorProvider provider;
    private final ServerSocket adaptor;

    FabricServerChannel(FabricSelectorProvider provider, ServerSocketChannel jdk) throws IOException {
        super(provider);
        this.provider = provider;
        this.jdk = jdk;
        adaptor = new ServerSocketAdaptor(this);
    }

    @Override
    public @Nullable SocketChannel accept() throws IOException {
        try {
            SocketChannel accepted = jdk.accept();
            return accepted == null ? null : wrap(accepted);
        } finally {
            followClose();
        }
    }

    SocketChannel wrap(SocketChannel accepted) {
        return new FabricChannel(provider, accepted, true);
    }

    /** The JDK closes its channel on an interrupt. */
    void followClose() throws IOException {
        if (!jdk.isOpen()) {
            close();
        }
    }

    @Override
    public ServerSocketChannel bind(@Nullable SocketAddress local, int backlog) throws IOException {
        jdk.bind(local, backlog);
        return this;
    }

    @Override
    public <T> ServerSocketChannel setOption(SocketOption<T> name, T value) throws IOException {
        jdk.setOption(name, value);
        return this;
    }

    @Override
    public <T> T getOption(SocketOption<T> name) throws IOException {
        return jdk.getOption(name);
    }

    @Override
    public Set<SocketOption<?>> supportedOptions() {
        return jdk.supportedOptions();
    }

    @Override
    public ServerSocket socket() {
        return adaptor;
    }

    @Override
    public @Nullable SocketAddress getLocalAddress() throws IOException {
        return jdk.getLocalAddress();
    }

    @Override
    protected void implCloseSelectableChannel() throws IOException {
        jdk.close();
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
