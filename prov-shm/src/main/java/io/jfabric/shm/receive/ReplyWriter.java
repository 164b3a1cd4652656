package io.jfabric.shm.receive;

import io.jfabric.core.Verdict;
import io.jfabric.shm.layout.Records;
import io.jfabric.shm.layout.ShmLink;
import io.jfabric.shm.ring.RingWriter;

/** A link's reply ring. Its room is kept for the replies that are needed, ahead of those that only gain speed. */
final class ReplyWriter {
    private static final int MOST_UNREAD = ShmLink.REPLIES.slotCount() / 4;

    private final RingWriter ring;

    ReplyWriter(ShmLink link) {
        ring = new RingWriter(link.base(), ShmLink.REPLIES);
    }

    /** Tells whether there is room for a reply, which each of those below needs. */
    boolean hasRoom() {
        return ring.claim(0) != RingWriter.FULL;
    }

    /** Tells whether there is room for a reply that is not needed. A sender that computes leaves none before long. */
    boolean hasSpareRoom() {
        return ring.hasConsumed(ring.position() - MOST_UNREAD);
    }

    void done(int id, Verdict verdict) {
        ring.publish(Records.DONE, id, verdict.number(), ring.claim(0), 0);
    }

    void stream(int id, long start, boolean toDevice) {
        ring.publish(Records.STREAM, Records.pair(id, toDevice ? Records.DEVICE_CHUNK : 0), start, ring.claim(0), 0);
    }
}
