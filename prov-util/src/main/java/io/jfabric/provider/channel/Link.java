package io.jfabric.provider.channel;

import io.jfabric.Errno;
import io.jfabric.core.Failure;
import io.jfabric.os.Log;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** One end of a channel. */
abstract class Link {
    final FramedChannel frames;

    // These two are the scheduler's.
    final AtomicBoolean scheduled = new AtomicBoolean();

    @Nullable
    Link nextScheduled;

    private final Scheduler scheduler;
    private boolean ended;

    Link(FramedChannel frames, Scheduler scheduler) {
        this.frames = frames;
        this.scheduler = scheduler;
    }

    /** Takes the frames that have arrived, writes and flushes those that are due, and returns a count of that. */
    abstract int exchange();

    /** Fails whatever needed the link. */
    abstract void ended(Failure failure);

    /** Returns the other side's name, for messages. */
    abstract String peerName();

    /**
     * Does a bounded amount of work, and returns a count of it. A link runs again until it finds nothing to do. By then
     * its read or write has returned 0, so the transport will say when there is more.
     */
    final int run() {
        if (ended) {
            return 0;
        }
        int work = 1;
        try {
            work = frames.fill() + exchange();
            if (frames.hasEnded()) {
                end(frames.failure(peerName()));
            }
        } catch (ProtocolViolation e) {
            String message = "hung up on " + peerName() + ": " + e.getMessage();
            new Log("io.jfabric").log(Level.WARNING, message);
            end(new Failure(Errno.EPROTO, message));
        } finally {
            if (work > 0) {
                schedule();
            }
        }
        return work;
    }

    /** Has the next progress run this link. */
    final void schedule() {
        if (!ended) {
            scheduler.schedule(this);
        }
    }

    final void end(Failure failure) {
        if (!ended) {
            ended = true;
            scheduler.remove(this);
            frames.close();
            ended(failure);
        }
    }
}
