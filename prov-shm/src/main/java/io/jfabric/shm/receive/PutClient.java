package io.jfabric.shm.receive;

import io.jfabric.hmem.IoCursor;
import io.jfabric.shm.layout.PutWord;
import io.jfabric.shm.region.RegionTable;
import io.jfabric.shm.region.SharedRegion;
import io.jfabric.shm.socket.Incoming;
import java.util.concurrent.locks.LockSupport;

/**
 * Has the sender copy half of a message into an allocated region, while this side copies the other half. A sender that has
 * not begun by then has lost its turn, so it is waited for only while it copies.
 */
final class PutClient {
    /** Below this, agreeing on the halves takes as long as copying one. */
    private static final long SHORTEST = 32 << 10;

    private static final long LONGEST = 1 << 20;

    private final Incoming connection;
    private final PutWord word;
    private final ReplyWriter replies;
    private final RegionTable regions;
    private long ticket;

    /** The length of the put that has not been collected. */
    private int pending;

    private boolean counts;

    PutClient(Incoming connection, ReplyWriter replies, RegionTable regions) {
        this.connection = connection;
        this.replies = replies;
        this.regions = regions;
        word = connection.link().put();
    }

    /**
     * Asks for a put if that is worth it, and returns its length or 0. The caller must copy as many bytes before the back,
     * and then {@link #withdraw}; the put is of those before them.
     */
    long tryAsk(Fetch fetch) {
        IoCursor target = fetch.target();
        int half = (int) Math.min(fetch.gap() / 2, LONGEST);
        if (half < SHORTEST
                || target.bufferCount() > 1
                || !(target.memory(0) instanceof SharedRegion region && region.isIn(regions))
                || !replies.hasSpareRoom()) {
            return 0;
        }
        long start = fetch.back - 2L * half;
        word.ask(++ticket);
        replies.put(fetch.id, start, half, ticket, region.key(), target.byteOffset(0) + start);
        pending = half;
        return half;
    }

    /** Takes the put back, unless the sender has begun it. Its bytes count only if those after them have come. */
    void withdraw(boolean ownHalfCopied) {
        if (pending > 0) {
            word.withdraw(ticket);
            counts = ownHalfCopied;
        }
    }

    /** Tells whether the sender is writing to the region. */
    boolean isUnderWay() {
        return pending > 0 && word.isTaken(ticket);
    }

    /** Returns the number of bytes that the put has copied, once it is no longer under way. */
    long collect() {
        long copied = pending > 0 && counts && word.isCopied(ticket) ? pending : 0;
        pending = 0;
        return copied;
    }

    /** Tells whether the sender is writing to the region, and is alive. */
    boolean isWriting() {
        return isUnderWay() && !connection.hasEnded();
    }

    /** Waits until the sender has left the region or has died, since its owner is about to get it back. */
    void awaitEnd() {
        while (isWriting()) {
            LockSupport.parkNanos(50_000);
        }
    }
}
