package io.jfabric.provider.channel;

import io.jfabric.transport.Transport;
import java.nio.channels.ByteChannel;
import java.util.Collection;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Keeps an endpoint's links, and runs those that have work. Events may come from any thread. */
final class Scheduler implements Transport.Listener {
    private final Runnable wake;
    private final Map<ByteChannel, Link> links = new ConcurrentHashMap<>();
    private final Queue<ByteChannel> accepted = new ConcurrentLinkedQueue<>();

    /** The top of a stack that is threaded through the links, so that an event allocates nothing. */
    private final AtomicReference<@Nullable Link> top = new AtomicReference<>();

    /** The links that have been taken off the stack, and have not run yet. */
    private @Nullable Link batch;

    private volatile boolean closed;

    Scheduler(Runnable wake) {
        this.wake = wake;
    }

    @Override
    public void accepted(ByteChannel channel) {
        accepted.add(channel);
        if (closed) {
            refuseAccepted();
        }
        wake.run();
    }

    @Override
    public void ready(ByteChannel channel) {
        Link link = links.get(channel);
        if (link != null) {
            schedule(link);
        }
        wake.run(); // in any case, since the transport may take it that a sleeper will prepare again
    }

    @Nullable
    ByteChannel takeAccepted() {
        return accepted.poll();
    }

    void add(Link link) {
        links.put(link.frames.channel, link);
        schedule(link);
    }

    void remove(Link link) {
        links.remove(link.frames.channel);
    }

    Collection<Link> links() {
        return links.values();
    }

    void schedule(Link link) {
        if (link.scheduled.compareAndSet(false, true)) {
            do {
                link.nextScheduled = top.get();
            } while (!top.compareAndSet(link.nextScheduled, link));
        }
    }

    boolean isIdle() {
        return batch == null && top.get() == null;
    }

    /** Runs each scheduled link once, and returns a count of their work. */
    int run() {
        if (batch == null && top.get() != null) {
            batch = top.getAndSet(null);
        }
        int work = 0;
        for (Link link; (link = batch) != null; ) {
            batch = link.nextScheduled;
            link.nextScheduled = null;
            link.scheduled.set(false);
            work += link.run();
        }
        return work;
    }

    /** Closes every channel, including those that are accepted later. */
    void close() {
        closed = true;
        links.values().forEach(link -> link.frames.close());
        links.clear();
        refuseAccepted();
    }

    private void refuseAccepted() {
        for (ByteChannel channel; (channel = accepted.poll()) != null; ) {
            FramedChannel.close(channel);
        }
    }
}
