package io.jfabric.core.waiting;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.WaitObject;
import io.jfabric.os.DescriptorChannel;
import io.jfabric.os.OsException;
import io.jfabric.os.SocketLoop;
import io.jfabric.os.WaitSet;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectableChannel;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** A wait object: a sleeper whose sleep is its user's {@code select} on the endpoints' descriptors. */
final class DefaultWaitObject implements WaitObject {
    final WaitSet waitSet;
    private final Waitable owner;
    private final Sleepers sleepers;
    private final SocketLoop relay;
    private final SelectableChannel channel;
    private final AtomicBoolean armed = new AtomicBoolean();
    private final AtomicBoolean timed = new AtomicBoolean();

    /** Takes a wait set over, and closes it if this fails. */
    DefaultWaitObject(Waitable owner, Sleepers sleepers, SocketLoop relay, WaitSet waitSet) {
        this.owner = owner;
        this.sleepers = sleepers;
        this.relay = relay;
        this.waitSet = waitSet;
        try {
            channel = DescriptorChannel.open(waitSet.descriptor(), this::onClose);
        } catch (IOException e) {
            waitSet.close();
            throw new FabricException(
                    Errno.EOTHER,
                    "cannot open a wait object: " + e.getMessage()
                            + "; it needs /proc, and room under the limit on open files (ulimit -n)",
                    e);
        }
    }

    @Override
    public SelectableChannel channel() {
        return channel;
    }

    @Override
    public boolean tryWait() {
        owner.checkOpen();
        if (!channel.isOpen()) {
            throw new IllegalStateException("the wait object is closed");
        }
        waitSet.clear(); // first, so that the events from here on stay
        var _ = sleepers.enlist();
        if (armed.getAndSet(true)) {
            sleepers.delist();
        }
        long nanos = owner.prepareToSleep();
        if (nanos == 0 || owner.isReady(0, 0)) {
            var _ = disarm();
            return false;
        }
        return nanos == Long.MAX_VALUE || fireAfter(nanos);
    }

    /** Stands in for an endpoint that cannot be relied on to make the channel ready, and tells whether it can. */
    private boolean fireAfter(long nanos) {
        if (!timed.getAndSet(true)) {
            try {
                relay.after(Duration.ofNanos(nanos), () -> {
                    timed.set(false);
                    fire();
                });
            } catch (OsException | OutOfMemoryError shortage) {
                timed.set(false);
                return false;
            }
        }
        return true;
    }

    /** Makes the channel ready, if it has not been since {@link #tryWait}. */
    void fire() {
        if (disarm()) {
            waitSet.wake();
        }
    }

    private boolean disarm() {
        boolean was = armed.getAndSet(false);
        if (was) {
            sleepers.delist();
        }
        return was;
    }

    private void onClose() {
        fire();
        sleepers.forget(this);
        waitSet.close();
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
