package io.jfabric.streams;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketOption;
import java.nio.channels.ServerSocketChannel;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What {@link FabricServerChannel#socket} returns. Its own socket is never made, since every call goes to the JDK's adaptor. */
@SuppressWarnings("UnsynchronizedOverridesSynchronized")
final class ServerSocketAdaptor extends ServerSocket {
    private final FabricServerChannel channel;
    private final ServerSocket jdk;

    ServerSocketAdaptor(FabricServerChannel channel) throws IOException {
        this.channel = channel;
        jdk = channel.jdk.socket();
    }

    @Override
    public ServerSocketChannel getChannel() {
        return channel;
    }

    @Override
    public Socket accept() throws IOException {
        try {
            return channel.wrap(jdk.accept().getChannel()).socket();
        } finally {
            channel.followClose();
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    @Override
    public <T> ServerSocket setOption(SocketOption<T> name, T value) throws IOException {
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
    public void bind(@Nullable SocketAddress local, int backlog) throws IOException {
        jdk.bind(local, backlog);
    }

    @Override
    public @Nullable InetAddress getInetAddress() {
        return jdk.getInetAddress();
    }

    @Override
    public int getLocalPort() {
        return jdk.getLocalPort();
    }

    @Override
    public void setSoTimeout(int value) throws SocketException {
        jdk.setSoTimeout(value);
    }

    @Override
    public int getSoTimeout() throws IOException {
        return jdk.getSoTimeout();
    }

    @Override
    public void setReceiveBufferSize(int value) throws SocketException {
        jdk.setReceiveBufferSize(value);
    }

    @Override
    public int getReceiveBufferSize() throws SocketException {
        return jdk.getReceiveBufferSize();
    }

    @Override
    public void setReuseAddress(boolean value) throws SocketException {
        jdk.setReuseAddress(value);
    }

    @Override
    public boolean getReuseAddress() throws SocketException {
        return jdk.getReuseAddress();
    }

    @Override
    public boolean isBound() {
        return jdk.isBound();
    }

    @Override
    public boolean isClosed() {
        return jdk.isClosed();
    }

    @Override
    public String toString() {
        return jdk.toString();
    }
}
