package io.jfabric.streams;

import io.jfabric.streams.core.SocketStreams;
import io.jfabric.streams.core.StreamsTcp;
import io.jfabric.streams.ring.TcpIo;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.SocketImpl;
import java.net.SocketOption;
import java.nio.channels.SocketChannel;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What {@link FabricChannel#socket} returns. All that does not touch the bytes goes to the JDK's own adaptor. */
@SuppressWarnings("UnsynchronizedOverridesSynchronized")
final class SocketAdaptor extends Socket {
    private final FabricChannel channel;
    private final Socket jdk;

    private SocketAdaptor(FabricChannel channel) throws SocketException {
        super((SocketImpl) null);
        this.channel = channel;
        jdk = channel.jdk.socket();
    }

    static Socket of(FabricChannel channel) {
        try {
            return new SocketAdaptor(channel);
        } catch (SocketException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public SocketChannel getChannel() {
        return channel;
    }

    @Override
    public void connect(SocketAddress remote, int millis) throws IOException {
        try {
            jdk.connect(remote, millis);
            channel.noteConnection(true);
        } catch (IOException e) {
            throw channel.followClose(e);
        }
    }

    private TcpIo over(InputStream in, OutputStream out) {
        return new StreamsTcp(in, out) {
            @Override
            public boolean isBlocking() {
                return channel.isBlocking();
            }

            @Override
            public boolean wouldThrow() {
                return !channel.isBlocking() || Thread.currentThread().isInterrupted();
            }

            @Override
            protected IOException failed(IOException failure) throws IOException {
                return channel.followClose(failure);
            }
        };
    }

    @Override
    public InputStream getInputStream() throws IOException {
        return SocketStreams.input(
                channel.stream, over(jdk.getInputStream(), OutputStream.nullOutputStream()), channel);
    }

    @Override
    public OutputStream getOutputStream() throws IOException {
        return SocketStreams.output(
                channel.stream, over(InputStream.nullInputStream(), jdk.getOutputStream()), channel);
    }

    @Override
    public void sendUrgentData(int value) throws IOException {
        channel.stream.stopWriting();
        jdk.sendUrgentData(value);
    }

    @Override
    public void shutdownInput() throws IOException {
        jdk.shutdownInput();
        channel.stream.inputShutDown();
    }

    @Override
    public void shutdownOutput() throws IOException {
        channel.stream.stopWriting();
        jdk.shutdownOutput();
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    @Override
    public void setTcpNoDelay(boolean value) throws SocketException {
        SocketStreams.setNoDelay(channel.stream, value);
    }

    @Override
    public boolean getTcpNoDelay() throws SocketException {
        return SocketStreams.noDelay(channel.stream);
    }

    @Override
    public <T> Socket setOption(SocketOption<T> name, T value) throws IOException {
        channel.setOption(name, value);
        return this;
    }

    @Override
    public <T> T getOption(SocketOption<T> name) throws IOException {
        return channel.getOption(name);
    }

    @Override
    public Set<SocketOption<?>> supportedOptions() {
        return jdk.supportedOptions();
    }

    @Override
    public void bind(@Nullable SocketAddress local) throws IOException {
        jdk.bind(local);
    }

    @Override
    public @Nullable InetAddress getInetAddress() {
        return jdk.getInetAddress();
    }

    @Override
    public InetAddress getLocalAddress() {
        return jdk.getLocalAddress();
    }

    @Override
    public int getPort() {
        return jdk.getPort();
    }

    @Override
    public int getLocalPort() {
        return jdk.getLocalPort();
    }

    @Override
    public @Nullable SocketAddress getRemoteSocketAddress() {
        return jdk.getRemoteSocketAddress();
    }

    @Override
    public @Nullable SocketAddress getLocalSocketAddress() {
        return jdk.getLocalSocketAddress();
    }

    @Override
    public void setSoLinger(boolean isOn, int seconds) throws SocketException {
        jdk.setSoLinger(isOn, seconds);
    }

    @Override
    public int getSoLinger() throws SocketException {
        return jdk.getSoLinger();
    }

    @Override
    public void setOOBInline(boolean value) throws SocketException {
        jdk.setOOBInline(value);
    }

    @Override
    public boolean getOOBInline() throws SocketException {
        return jdk.getOOBInline();
    }

    @Override
    public void setSoTimeout(int value) throws SocketException {
        jdk.setSoTimeout(value);
    }

    @Override
    public int getSoTimeout() throws SocketException {
        return jdk.getSoTimeout();
    }

    @Override
    public void setSendBufferSize(int value) throws SocketException {
        jdk.setSendBufferSize(value);
    }

    @Override
    public int getSendBufferSize() throws SocketException {
        return jdk.getSendBufferSize();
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
    public void setKeepAlive(boolean value) throws SocketException {
        jdk.setKeepAlive(value);
    }

    @Override
    public boolean getKeepAlive() throws SocketException {
        return jdk.getKeepAlive();
    }

    @Override
    public void setTrafficClass(int value) throws SocketException {
        jdk.setTrafficClass(value);
    }

    @Override
    public int getTrafficClass() throws SocketException {
        return jdk.getTrafficClass();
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
    public boolean isConnected() {
        return jdk.isConnected();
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
    public boolean isInputShutdown() {
        return jdk.isInputShutdown();
    }

    @Override
    public boolean isOutputShutdown() {
        return jdk.isOutputShutdown();
    }

    @Override
    public String toString() {
        return jdk.toString();
    }
}
