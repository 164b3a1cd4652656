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
}
