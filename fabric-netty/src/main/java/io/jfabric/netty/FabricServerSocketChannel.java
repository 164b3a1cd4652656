package io.jfabric.netty;

import io.jfabric.streams.StreamLoop;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.DefaultServerSocketChannelConfig;
import io.netty.channel.socket.ServerSocketChannelConfig;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/**
 * Listens on a TCP port, and accepts {@link FabricSocketChannel}s. Ordinary TCP clients can connect too. Its group and that of its
 * children may differ, and both need a {@link FabricIoHandler}.
 */
public final class FabricServerSocketChannel extends AbstractFabricChannel
        implements io.netty.channel.socket.ServerSocketChannel {
    private final ServerSocketChannel listener;
    private final ServerSocketChannelConfig config;
    private @Nullable SelectionKey key;

    /** Makes a channel that is not bound yet. */
    public FabricServerSocketChannel() {
        super(null);
        try {
            listener = ServerSocketChannel.open();
            listener.configureBlocking(false);
        } catch (IOException e) {
            throw new ChannelException("cannot open a socket", e);
        }
        config = new DefaultServerSocketChannelConfig(this, listener.socket()) {
            @Override
            protected void autoReadCleared() {
                FabricServerSocketChannel.this.autoReadCleared();
            }
        };
    }

    @Override
    void attach(StreamLoop loop) throws IOException {
        key = loop.register(listener, 0, _ -> accept());
    }

    @Override
    void updateInterest() {
        if (key != null && key.isValid()) {
            key.interestOps(wantsToRead() ? SelectionKey.OP_ACCEPT : 0);
        }
    }

    @SuppressWarnings("deprecation") // the handle's type is still that of Netty's own interface
    private void accept() {
        RecvByteBufAllocator.Handle turn = unsafe().recvBufAllocHandle();
        turn.reset(config);
        IOException failure = null;
        try {
            for (SocketChannel socket; isOpen() && (socket = listener.accept()) != null; ) {
                turn.incMessagesRead(1);
                readRequested = false;
                pipeline().fireChannelRead(childOf(socket));
                if (!turn.continueReading()) {
                    break;
                }
            }
        } catch (IOException e) {
            failure = e; // such as a shortage of descriptors, for which Netty's acceptor pauses
        }
        turn.readComplete();
        pipeline().fireChannelReadComplete();
        if (failure != null) {
            pipeline().fireExceptionCaught(failure);
        }
        endReading();
    }

    private FabricSocketChannel childOf(SocketChannel socket) throws IOException {
        try {
            return new FabricSocketChannel(this, socket);
        } catch (ChannelException e) {
            socket.close();
            throw new IOException(e);
        }
    }

    @Override
    public ServerSocketChannelConfig config() {
        return config;
    }

    @Override
    public boolean isOpen() {
        return listener.isOpen();
    }

    @Override
    public boolean isActive() {
        return isOpen() && listener.socket().isBound();
    }

    @Override
    protected @Nullable SocketAddress localAddress0() {
        return listener.socket().getLocalSocketAddress();
    }

    @Override
    protected @Nullable SocketAddress remoteAddress0() {
        return null;
    }

    @Override
    protected void doBind(SocketAddress address) throws IOException {
        listener.bind(address, config.getBacklog());
    }

    @Override
    protected void doClose() throws IOException {
        listener.close();
    }

    @Override
    protected Object filterOutboundMessage(Object message) {
        throw new UnsupportedOperationException("a server channel cannot be written to");
    }

    @Override
    protected void doWrite(ChannelOutboundBuffer unsent) {
        throw new UnsupportedOperationException("a server channel cannot be written to");
    }

    @Override
    protected AbstractUnsafe newUnsafe() {
        return new AbstractUnsafe() {
            @Override
            public void connect(SocketAddress remote, SocketAddress local, ChannelPromise promise) {
                promise.tryFailure(new UnsupportedOperationException("a server channel cannot connect"));
            }
        };
    }
}
