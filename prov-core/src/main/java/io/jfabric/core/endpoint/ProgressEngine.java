package io.jfabric.core.endpoint;

import io.jfabric.CompletionHandler;
import io.jfabric.core.EndpointTransport;
import io.jfabric.core.Incidents;
import io.jfabric.core.MessageSource;
import io.jfabric.core.completion.DefaultCompletionQueue;
import io.jfabric.core.completion.EntryRing;
import io.jfabric.core.completion.Guard;
import io.jfabric.core.operation.CompletionWriter;
import io.jfabric.core.operation.PooledOperation;
import io.jfabric.core.waiting.Producer;
import io.jfabric.core.waiting.Waitable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Moves one endpoint's pending work forward, for whatever drives it. */
final class ProgressEngine implements Producer {
    /** The most messages that one poll takes by the short path, so that it ends however fast they come. */
    private static final int BATCH = 64;

    private final Guard guard;
    private final PostChecks checks;
    private final EndpointTransport transport;

    private final CompletionWriter writer;
    private final PostRouter dispatcher;
    private final LostPeers losses;
    private final DefaultCompletionQueue receiveQueue;
    private final EntryRing receiveEntries;
    private final List<Integer> wakeDescriptors;
    private final Runnable closer;

    private long refusedPosts;

    ProgressEngine(
            Guard guard,
            PostChecks checks,
            EndpointTransport transport,
            CompletionWriter writer,
            PostRouter dispatcher,
            LostPeers losses,
            DefaultCompletionQueue receiveQueue,
            Runnable closer) {
        this.guard = guard;
        this.checks = checks;
        this.transport = transport;

        this.writer = writer;
        this.dispatcher = dispatcher;
        this.losses = losses;
        this.receiveQueue = receiveQueue;
        this.closer = closer;
        receiveEntries = receiveQueue.entries();
        wakeDescriptors = transport.wakeDescriptors();
    }

    /**
     * A poll that finds nothing is short, so that it fits in the caller's loop. Delivery is a method of its own, or the
     * compiler would take it for a rare branch of that loop, and inline none of its calls.
     */
    @Override
    public int poll(Waitable queue, CompletionHandler handler, int limit) {
        MessageSource source = null;
        boolean needsStep = true;
        guard.enter();
        try {
            if (!checks.isOpen()) {
                return 0;
            }
            if (queue == receiveQueue && limit > 0) {
                needsStep = transport.needsProgress() || !losses.isEmpty() || dispatcher.hasFences();
                source = transport.nextSource();
            }
            if (source == null) {
                if (needsStep) {
                    stepFor(queue);
                }
                return 0;
            }
        } finally {
            guard.exit();
        }
        int handled = receive(source, handler, Math.min(limit, BATCH));
        if (handled == 0) { // it was something else, which the transport has done or left for a step
            queue.noteWork();
            needsStep |= needsProgress();
        }
        if (needsStep && drive() > 0) {
            queue.noteWork();
        }
        return handled;
    }

    private void stepFor(Waitable queue) {
        if (step() > 0) {
            guard.changed();
            queue.noteWork();
        }
    }

    private boolean needsProgress() {
        guard.enter();
        try {
            return checks.isOpen() && transport.needsProgress();
        } finally {
            guard.exit();
        }
    }

    /**
     * The short path of a poll. Each message goes from the transport to its receive, and that to the handler, which
     * runs without the guard. All state has moved on by then, so the handler may post, poll, close or throw.
     */
    private int receive(MessageSource source, CompletionHandler handler, int most) {
        int handled = 0;
        for (PooledOperation done; (done = next(source)) != null; ) {
            done.handTo(handler);
            if (++handled == most || source.hasRunDry()) {
                break;
            }
        }
        return handled;
    }

    private @Nullable PooledOperation next(MessageSource source) {
        guard.enter();
        try {
            // It must not overtake the entries.
            return receiveEntries.isEmpty() ? (PooledOperation) source.tryReceiveNow() : null;
        } finally {
            guard.leave();
        }
    }

    /** Makes progress under the guard, and returns a count of it. */
    int step() {
        int work = losses.isEmpty() ? 0 : losses.settle(transport);
        work += transport.progress();
        return work + dispatcher.progress() + (losses.isEmpty() ? 0 : 1);
    }

    /** Makes progress under the guard, so that a caller who only retries gets through, and says no. */
    boolean refuse() {
        refusedPosts++;
        if (writer.isTransmitQueueFull() || writer.isReceiveQueueFull()) {
            Incidents.capReached("unread completions");
        }
        step();
        return false;
    }

    long refusedPosts() {
        return refusedPosts;
    }

    @Override
    public int drive() {
        guard.enter();
        try {
            int work = checks.isOpen() ? step() : 0;
            if (work > 0) {
                guard.changed(); // only a change wakes the sleepers, or two waiters would keep each other awake
            }
            return work;
        } finally {
            guard.exit();
        }
    }

    @Override
    public List<Integer> wakeDescriptors() {
        return wakeDescriptors;
    }

    @Override
    public long prepareToSleep() {
        guard.enter();
        try {
            if (checks.isClosed()) {
                return Long.MAX_VALUE;
            }
            long nanos = transport.prepareToSleep();
            if (step() > 0) {
                guard.wake();
                return 0;
            }
            guard.expectSleepers();
            return nanos;
        } finally {
            guard.exit();
        }
    }

    @Override
    public void close() {
        closer.run();
    }
}
