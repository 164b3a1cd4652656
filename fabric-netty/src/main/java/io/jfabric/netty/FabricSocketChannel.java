package io.jfabric.netty;

import static java.util.Objects.requireNonNull;

import io.jfabric.streams.StreamChannel;
import io.jfabric.streams.StreamLoop;
import io.jfabric.streams.StreamPath;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.FileRegion;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.ChannelInputShutdownReadComplete;
import io.netty.channel.socket.SocketChannelConfig;
import io.netty.util.concurrent.Future;
import io.netty.util.concurrent.PromiseCombiner;
import io.netty.util.internal.logging.InternalLogger;
import io.netty.util.internal.logging.InternalLoggerFactory;
import java.io.IOException;
import java.net.SocketAddress;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A connection that takes shared memory or an EFA card if one of those joins its two sides, and TCP otherwise. A client needs a
 * {@link FabricServerSocketChannel} or another fabric server, unless {@link FabricChannelOption#GREETING} is off.
 *
 * <p>It cannot move to another event loop once it has been registered.
 */
public final class FabricSocketChannel extends AbstractFabricChannel implements io.netty.channel.socket.SocketChannel {
    private static final InternalLogger LOG = InternalLoggerFactory.getInstance(FabricSocketChannel.class);

    private final SocketChannel socket;
    private final StreamChannel stream;
    private final FabricSocketChannelConfig config;
    /** The registration of an accepted channel, until its greeting has ended. */
    private @Nullable ChannelPromise greeted;

    private boolean attached;
    private boolean pathLogged;
    private boolean awaitsRoom;
    private boolean reportedLastRead;

    /** Makes a client's channel, which is not connected yet. */
    public FabricSocketChannel() {
        this(null, openSocket());
    }

    FabricSocketChannel(@Nullable FabricServerSocketChannel parent, SocketChannel socket) {
        super(parent);
        this.socket = socket;
        try {
            stream = parent == null ? StreamChannel.client(socket) : StreamChannel.accepted(socket);
        } catch (IOException e) {
            throw new ChannelException("cannot use a socket", e);
        }
        config = new FabricSocketChannelConfig(this, socket.socket());
    }

    private static SocketChannel openSocket() {
        try {
            return SocketChannel.open();
        } catch (IOException e) {
            throw new ChannelException("cannot open a socket", e);
        }
    }

    /** Returns the path that the bytes take. That is decided when the channel becomes active, unless its client is slow to say anything. */
    public StreamPath path() {
        return stream.path();
    }

    /** Says why the bytes take that path, and not a faster one. The text is for people to read, and may change. */
    public String pathReason() {
        return stream.pathReason();
    }

    @Override
    void attach(StreamLoop loop) throws IOException {
        stream.register(loop, this::ready);
        attached = true;
    }

    @Override
    void updateInterest() {
        if (attached) {
            int waiting = (connector().promise != null || greeted != null ? SelectionKey.OP_CONNECT : 0)
                    | (awaitsRoom ? SelectionKey.OP_WRITE : 0);
            stream.interest((hasLoop() ? waiting : 0) | (wantsToRead() && isActive() ? SelectionKey.OP_READ : 0));
        }
    }

    /** Handlers start after the greeting, so that they know the path, and one that blocks the loop does not stall the client. */
    @Override
    void finishRegistration(ChannelPromise promise) {
        if (parent() != null && path() == StreamPath.UNDECIDED) {
            greeted = promise;
            updateInterest();
        } else {
            super.finishRegistration(promise);
        }
    }

    private void ready(int operations) {
        if (!pathLogged && path() != StreamPath.UNDECIDED) { // a slow client lets the channel become active before that
            pathLogged = true;
            LOG.debug("{} takes the path {}: {}", socket, path(), pathReason());
        }
        ChannelPromise registering = greeted;
        if (registering != null) {
            greeted = null;
            super.finishRegistration(registering);
            return;
        }
        if ((operations & SelectionKey.OP_CONNECT) != 0) {
            connector().finish();
        }
        if ((operations & SelectionKey.OP_WRITE) != 0) {
            awaitRoom(false);
            connector().flush0();
        }
        if ((operations & SelectionKey.OP_READ) != 0 && isActive()) {
            takeTurnAtReading();
        }
    }

    @SuppressWarnings("deprecation") // the handle's type is still that of Netty's own interface
    private void takeTurnAtReading() {
        if (stream.isInputShutdown() && (reportedLastRead || !config.isAllowHalfClosure())) {
            stopReading();
            return;
        }
        RecvByteBufAllocator.Handle turn = unsafe().recvBufAllocHandle();
        turn.reset(config);
        Throwable failure = null;
        try {
            while (readOnce(turn) && turn.continueReading()) {
                // the handle limits the turn
            }
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            failure = e;
        }
        turn.readComplete();
        pipeline().fireChannelReadComplete();
        if (failure != null) {
            pipeline().fireExceptionCaught(failure);
        }
        if (failure == null ? turn.lastBytesRead() < 0 : !(failure instanceof RuntimeException)) {
            inputEnded();
        }
        endReading();
    }

    @SuppressWarnings("deprecation")
    private boolean readOnce(RecvByteBufAllocator.Handle turn) throws IOException {
        ByteBuf buffer = turn.allocate(config.getAllocator());
        int count = 0;
        try {
            turn.attemptedBytesRead(buffer.writableBytes());
            count = buffer.writeBytes(stream, turn.attemptedBytesRead());
            turn.lastBytesRead(count);
        } finally {
            if (count <= 0) {
                buffer.release();
            }
        }
        readRequested &= count == 0;
        if (count > 0) {
            turn.incMessagesRead(1);
            pipeline().fireChannelRead(buffer);
        }
        return count > 0;
    }

    private void inputEnded() {
        if (isInputShutdown()) {
            if (!reportedLastRead) {
                reportedLastRead = true;
                pipeline().fireUserEventTriggered(ChannelInputShutdownReadComplete.INSTANCE);
            }
        } else if (config.isAllowHalfClosure()) {
            var _ = shutdownInput();
            pipeline().fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
        } else {
            closeNow();
        }
    }

    /** A socket would copy an array to native memory at each try. A fabric takes it as it is. */
    @Override
    protected Object filterOutboundMessage(Object message) {
        if (message instanceof ByteBuf heap
                && !heap.isDirect()
                && path() == StreamPath.SOCKET
                && alloc().isDirectBufferPooled()) {
            ByteBuf direct = alloc().directBuffer(heap.readableBytes())
                    .writeBytes(heap, heap.readerIndex(), heap.readableBytes());
            heap.release();
            return direct;
        }
        if (message instanceof ByteBuf || message instanceof FileRegion) {
            return message;
        }
        throw new UnsupportedOperationException("a fabric channel takes a ByteBuf or a FileRegion, not a "
                + message.getClass().getName());
    }

    @Override
    protected void doWrite(ChannelOutboundBuffer unsent) throws IOException {
        awaitRoom(StreamWriter.write(unsent, stream, config.getWriteSpinCount()));
    }

    private void awaitRoom(boolean value) {
        if (awaitsRoom != value) {
            awaitsRoom = value;
            updateInterest();
        }
    }

    @Override
    public ChannelFuture shutdownInput() {
        return shutdownInput(newPromise());
    }

    @Override
    public ChannelFuture shutdownInput(ChannelPromise promise) {
        onLoop(() -> {
            try {
                stream.shutdownInput();
                promise.trySuccess();
            } catch (IOException | RuntimeException e) {
                promise.tryFailure(e);
            }
        });
        return promise;
    }

    @Override
    public ChannelFuture shutdownOutput() {
        return shutdownOutput(newPromise());
    }

    @Override
    public ChannelFuture shutdownOutput(ChannelPromise promise) {
        onLoop(() -> connector().shutdownOutput(promise));
        return promise;
    }

    @Override
    protected void doShutdownOutput() throws IOException {
        awaitRoom(false);
        stream.shutdownOutput();
    }

    @Override
    public ChannelFuture shutdown() {
        return shutdown(newPromise());
    }

    @Override
    public ChannelFuture shutdown(ChannelPromise promise) {
        onLoop(() -> {
            PromiseCombiner both = new PromiseCombiner(eventLoop());
            both.addAll(shutdownOutput(), shutdownInput());
            both.finish(promise);
        });
        return promise;
    }

    @Override
    public boolean isInputShutdown() {
        return stream.isInputShutdown() || !isActive();
    }

    @Override
    public boolean isOutputShutdown() {
        return stream.isOutputShutdown() || !isActive();
    }

    @Override
    public boolean isShutdown() {
        return isInputShutdown() && isOutputShutdown();
    }

    @Override
    public boolean isOpen() {
        return stream.isOpen();
    }

    @Override
    public boolean isActive() {
        return stream.isConnected();
    }

    @Override
    public SocketChannelConfig config() {
        return config;
    }

    @Override
    public io.netty.channel.socket.@Nullable ServerSocketChannel parent() {
        return (io.netty.channel.socket.ServerSocketChannel) super.parent();
    }

    @Override
    protected @Nullable SocketAddress localAddress0() {
        return socket.socket().getLocalSocketAddress();
    }

    @Override
    protected @Nullable SocketAddress remoteAddress0() {
        return socket.socket().getRemoteSocketAddress();
    }

    @Override
    protected void doBind(SocketAddress address) throws IOException {
        socket.bind(address);
    }

    @Override
    protected void doClose() throws IOException {
        try {
            stream.close();
        } finally {
            connector().fail(new ClosedChannelException());
            ChannelPromise registering = greeted;
            greeted = null;
            if (registering != null) {
                doDeregister();
                registering.tryFailure(new ClosedChannelException());
            }
        }
    }

    @Override
    protected AbstractUnsafe newUnsafe() {
        return new Connector();
    }

    private Connector connector() {
        return (Connector) unsafe();
    }

    /** Connects the channel. The connect time-out covers the greeting too. */
    private final class Connector extends AbstractUnsafe {
        private @Nullable ChannelPromise promise;
        private @Nullable SocketAddress server;
        private @Nullable Future<?> timeout;

        @Override
        public void connect(SocketAddress remote, @Nullable SocketAddress local, ChannelPromise result) {
            if (result.isDone() || !ensureOpen(result)) {
                return;
            }
            if (promise != null || isActive()) {
                result.tryFailure(promise != null ? new ConnectionPendingException() : new AlreadyConnectedException());
                return;
            }
            promise = result;
            server = remote;
            try {
                if (local != null) {
                    socket.bind(local);
                }
                if (config.greets) {
                    stream.connect(remote);
                } else {
                    stream.connectWithoutGreeting(remote);
                }
            } catch (IOException | RuntimeException e) {
                giveUp(annotateConnectException(e, remote));
                return;
            }
            int millis = config.getConnectTimeoutMillis();
            if (millis > 0) {
                timeout = eventLoop()
                        .schedule(
                                () -> giveUp(new ConnectTimeoutException(
                                        "connection timed out after " + millis + " ms: " + remote)),
                                millis,
                                TimeUnit.MILLISECONDS);
            }
            result.addListener(done -> {
                if (done.isCancelled()) {
                    closeNow();
                }
            });
            updateInterest();
        }

        void finish() {
            try {
                if (!stream.finishConnect()) {
                    return;
                }
            } catch (IOException e) {
                giveUp(annotateConnectException(e, server));
                return;
            }
            ChannelPromise result = requireNonNull(take());
            updateInterest();
            boolean wanted = result.trySuccess();
            pipeline().fireChannelActive();
            if (!wanted) {
                closeNow();
            }
        }

        private void giveUp(Throwable cause) {
            fail(cause);
            closeNow();
        }

        void fail(Throwable cause) {
            ChannelPromise result = take();
            if (result != null) {
                result.tryFailure(cause);
            }
        }

        private @Nullable ChannelPromise take() {
            ChannelPromise result = promise;
            promise = null;
            if (timeout != null) {
                timeout.cancel(false);
                timeout = null;
            }
            return result;
        }

        /** While the stream is full, the loop flushes as soon as it has room. */
        @Override
        protected void flush0() {
            if (!awaitsRoom) {
                super.flush0();
            }
        }
    }
}
