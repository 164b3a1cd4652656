package io.jfabric.streams;

import io.jfabric.streams.core.ByteStream;
import io.jfabric.streams.ring.Inbound;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.IllegalBlockingModeException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.spi.AbstractSelectionKey;
import org.jspecify.annotations.Nullable;

/** A channel's registration with a {@link FabricSelector}. It stands for one of the JDK's, which the next selection makes unless it is a stream's. */
final class FabricKey extends AbstractSelectionKey {
    private final FabricSelector selector;
    private final SelectableChannel channel;
    private final Object lock = new Object();
    private volatile int interest;
    private @Nullable SelectionKey jdk;
    volatile int ready;

    // These belong to the selecting thread.
    int found;
    int placeInSelected = -1;

    /** Guarded by the selector's list of such keys. */
    volatile boolean isPolled;

    FabricKey(FabricSelector selector, SelectableChannel channel, int interest) {
        this.selector = selector;
        this.channel = channel;
        this.interest = interest;
    }

    /** Returns the channel that the JDK's selector can take. */
    SelectableChannel jdkChannel() {
        return switch (channel) {
            case FabricChannel own -> own.jdk;
            case FabricServerChannel own -> own.jdk;
            default -> channel;
        };
    }

    void registerWith(Selector jdkSelector) {
        try {
            SelectionKey made = jdkChannel().register(jdkSelector, 0, this);
            synchronized (lock) {
                jdk = made;
                made.interestOps(interest);
            }
            if (!isValid()) {
                made.cancel();
            }
        } catch (ClosedChannelException | CancelledKeyException | IllegalBlockingModeException cancelledMeanwhile) {
            cancel();
        }
    }

    @Nullable
    ByteStream stream() {
        return channel instanceof FabricChannel own ? own.stream : null;
    }

    /** Returns the ring that the selector must look at for this key, if any. */
    @Nullable
    Inbound watchedRing() {
        return (interest & OP_READ) != 0 && isValid() && channel instanceof FabricChannel own
                ? own.stream.inbound()
                : null;
    }

    void ringsChanged() {
        if (!isPolled) {
            selector.poll(this);
        }
        if ((interest & OP_READ) != 0) {
            selector.nudge();
        }
    }

    @Override
    public SelectableChannel channel() {
        return channel;
    }

    /**
     * {@link #cancel} is final, and calls only this. The JDK's key must be cancelled at once too, because the channel may
     * then be made blocking.
     */
    @Override
    public Selector selector() {
        if (!isValid()) {
            cancelJdkKey();
        }
        return selector;
    }

    /** The JDK frees one of its own channels only if its key is the last to go, so ours goes first. */
    void cancelJdkKey() {
        if (jdkChannel().equals(channel)) {
            selector.forget(this);
        }
        synchronized (lock) {
            if (jdk != null) {
                jdk.cancel();
            }
        }
    }

    private void checkValid() {
        if (!isValid()) {
            throw new CancelledKeyException();
        }
    }

    @Override
    public int interestOps() {
        checkValid();
        return interest;
    }

    @Override
    public SelectionKey interestOps(int operations) {
        checkValid();
        if ((operations & ~channel.validOps()) != 0) {
            throw new IllegalArgumentException();
        }
        synchronized (lock) {
            interest = operations;
            if (jdk != null) {
                jdk.interestOps(operations);
            }
        }
        return this;
    }

    @Override
    public int readyOps() {
        checkValid();
        return ready;
    }
}
