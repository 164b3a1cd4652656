package io.jfabric.streams;

import io.jfabric.streams.core.ByteStream;
import io.jfabric.streams.core.TcpControl;
import io.jfabric.streams.meeting.Ends;
import io.jfabric.streams.ring.TcpIo;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketOption;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** The JDK's channel under a stream. */
class ChannelTcp implements TcpIo, TcpControl {
    final SocketChannel channel;
    private final boolean isAccepted;

    ChannelTcp(SocketChannel channel, boolean isAccepted) {
        this.channel = channel;
        this.isAccepted = isAccepted;
    }

    @Override
    public boolean isBlocking() {
        return channel.isBlocking();
    }

    @Override
    public boolean wouldThrow() {
        return !channel.isOpen()
                || (channel.isBlocking() && Thread.currentThread().isInterrupted());
    }

    @Override
    public long read(ByteBuffer[] targets, int offset, int length) throws IOException {
        return length == 1 ? channel.read(targets[offset]) : channel.read(targets, offset, length);
    }

    @Override
    public long write(ByteBuffer[] sources, int offset, int length) throws IOException {
        return length == 1 ? channel.write(sources[offset]) : channel.write(sources, offset, length);
    }

    @Override
    public int available() throws IOException {
        return channel.socket().isInputShutdown()
                ? 0
                : channel.socket().getInputStream().available();
    }

    @Override
    public boolean noDelay() throws IOException {
        return channel.getOption(StandardSocketOptions.TCP_NODELAY);
    }

    @Override
    public void setNoDelay(boolean value) throws IOException {
        channel.setOption(StandardSocketOptions.TCP_NODELAY, value);
    }

    /** The JDK ends the output first, if a selector keeps the descriptor open for a while. */
    @Override
    public void resetOnClose() throws IOException {
        if (channel.isRegistered() && channel.getOption(StandardSocketOptions.SO_LINGER) != 0) {
            channel.shutdownOutput();
        }
        channel.setOption(StandardSocketOptions.SO_LINGER, 0);
    }

    @Override
    public @Nullable Ends ends() {
        return channel.socket().getLocalSocketAddress() instanceof InetSocketAddress local
                        && channel.socket().getRemoteSocketAddress() instanceof InetSocketAddress remote
                ? new Ends(local, remote, isAccepted)
                : null;
    }

    <T> void setOption(ByteStream stream, SocketOption<T> name, T value) throws IOException {
        if (name.equals(StandardSocketOptions.TCP_NODELAY) && value instanceof Boolean noDelay) {
            stream.setNoDelay(noDelay);
        } else {
            channel.setOption(name, value);
        }
    }
}
