package io.jfabric.netty;

import io.jfabric.streams.StreamLoop;
import io.netty.channel.AbstractChannel;
import io.netty.channel.Channel;
import io.netty.channel.ChannelMetadata;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoRegistration;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** What the two kinds of channel share: their place in an event loop, and the rule for when they read. */
abstract class AbstractFabricChannel extends AbstractChannel {
    /** With the number of reads in one turn that Netty's own transports have. */
    private static final ChannelMetadata METADATA = new ChannelMetadata(false, 16);

    /** Whether a read has been asked for, and nothing has been read since. */
    boolean readRequested;

    private boolean reading;
    private @Nullable IoRegistration registration;

    AbstractFabricChannel(@Nullable Channel parent) {
        super(parent);
    }

    abstract void attach(StreamLoop loop) throws IOException;

    /** Tells the loop what this channel waits for, which is nothing unless it {@linkplain #hasLoop has a loop}. */
    abstract void updateInterest();

    final boolean hasLoop() {
        return registration != null;
    }

    /** Tells whether the loop is to say when there is something to read. */
    final boolean wantsToRead() {
        return hasLoop() && reading;
    }

    @Override
    public final ChannelMetadata metadata() {
        return METADATA;
    }

    @Override
    public final @Nullable InetSocketAddress localAddress() {
        return (InetSocketAddress) super.localAddress();
    }

    @Override
    public final @Nullable InetSocketAddress remoteAddress() {
        return (InetSocketAddress) super.remoteAddress();
    }

    @Override
    protected final boolean isCompatible(EventLoop loop) {
        return loop instanceof IoEventLoop io && io.isCompatible(FabricIoHandle.class);
    }

    @Override
    protected final void doRegister(ChannelPromise promise) {
        FabricIoHandle handle = new FabricIoHandle() {
            @Override
            public void attach(StreamLoop loop) throws IOException {
                AbstractFabricChannel.this.attach(loop);
            }

            @Override
            public void close() {
                closeNow();
            }
        };
        ((IoEventLoop) eventLoop()).register(handle).addListener(done -> {
            if (done.isSuccess()) {
                registration = (IoRegistration) done.getNow();
                finishRegistration(promise);
            } else {
                promise.tryFailure(done.cause());
            }
        });
    }

    /** Lets the pipeline hear that the channel has its loop. */
    void finishRegistration(ChannelPromise promise) {
        updateInterest();
        promise.trySuccess();
    }

    @Override
    protected final void doDeregister() {
        if (registration != null) {
            registration.cancel();
            registration = null;
            updateInterest();
        }
    }

    @Override
    protected final void doBeginRead() {
        readRequested = true;
        reading = true;
        updateInterest();
    }

    /** Ends a turn of reading. Without auto-read, the next turn needs a new request. */
    final void endReading() {
        if (!readRequested && !config().isAutoRead()) {
            stopReading();
        }
    }

    final void stopReading() {
        readRequested = false;
        reading = false;
        updateInterest();
    }

    final void autoReadCleared() {
        if (isRegistered()) {
            onLoop(this::stopReading);
        }
    }

    final void onLoop(Runnable action) {
        if (eventLoop().inEventLoop()) {
            action.run();
        } else {
            eventLoop().execute(action);
        }
    }

    final void closeNow() {
        unsafe().close(unsafe().voidPromise());
    }

    @Override
    protected final void doDisconnect() throws Exception {
        doClose();
    }
}
