package io.jfabric.streams.core;

import io.jfabric.streams.StreamPath;
import io.jfabric.streams.meeting.RingMemory;
import io.jfabric.streams.ring.Inbound;
import io.jfabric.streams.ring.Outbound;
import io.jfabric.streams.ring.TcpFlow;

/** Both directions of a stream that has met its peer. */
record Rings(StreamPath path, Inbound in, Outbound out) {
    Rings(RingMemory memory, TcpFlow received, TcpFlow sent, long spinNanos) {
        this(
                memory.mirror() == null ? StreamPath.SHM : StreamPath.CARD,
                new Inbound(memory.inbound(), memory.mirror() == null, received),
                new Outbound(memory.outbound(), memory.mirror(), sent, spinNanos));
    }

    /** Tells whether the peer has shown that it has these rings too. */
    boolean areInUse() {
        return out.isOpen() || in.hasBeenUsed();
    }

    boolean haveEnded() {
        return out.hasEnded() && in.hasEnded();
    }

    /**
     * Ends both rings while they are empty, and tells whether they are of no more use. The caller keeps its own writer out,
     * but the peer's may be at work. If a reader dies with bytes unread, only rings that have not ended show its peer that
     * this is a reset.
     */
    boolean tryRetire() {
        if (!haveEnded() && (out.hasUnread() || !in.endIfEmpty())) {
            return false;
        }
        out.retire();
        return in.hasEnded() && !in.hasUnread();
    }
}
