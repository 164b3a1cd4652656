package io.jfabric.net.socket;

import io.jfabric.net.builtin.WorkRequest;
import io.jfabric.net.device.Request;
import java.util.concurrent.atomic.AtomicLong;

/**
 * How far one connection's {@linkplain WorkRequest#promised promised} requests have come: posted, staged in the writer's
 * buffer, given to the wire, acknowledged by the other host, and taken by the peer's endpoint.
 */
final class Promises {
    // The counts of promised requests, and where in the socket's stream those that have been given end. The thread that
    // has the device releases them, and the one that waits at the JVM's exit acquires them.
    private final AtomicLong posted = new AtomicLong();
    private final AtomicLong given = new AtomicLong();
    private final AtomicLong end = new AtomicLong();
    private long staged;

    // The counts of all packets: those that have been staged, and those that the peer has said it has taken.
    private long packets;
    private long taken;

    // The count at the last promised packet that is unconfirmed, and at the last that has been given back so.
    private long lastUnconfirmed;
    private long lastGivenBack;

    void posted(WorkRequest request) {
        if (request.promised) {
            posted.setRelease(posted.getPlain() + 1);
        }
    }

    void staged(WorkRequest request) {
        boolean isPacket = request.kind == Request.Kind.SEND;
        packets += isPacket ? 1 : 0;
        if (request.promised) {
            staged++;
            lastUnconfirmed = isPacket && !request.confirmed ? packets : lastUnconfirmed;
        }
    }

    /** Takes word that the wire has all that has been staged. */
    void given(Wire wire) {
        lastGivenBack = lastUnconfirmed;
        if (staged != given.getPlain()) {
            end.setRelease(wire.position());
            given.setRelease(staged);
        }
    }

    /** Takes the count of packets in a frame's header, and tells whether the peer can have taken so many. */
    boolean taken(long header) {
        long count = Frames.taken(header, taken);
        taken = Math.min(count, packets);
        return count == taken;
    }

    /** Tells whether one that has been given back as sent has not been taken, as far as is known. */
    boolean hasUntaken() {
        return lastGivenBack > taken;
    }

    long postedCount() {
        return posted.getAcquire();
    }

    long givenCount() {
        return given.getAcquire();
    }

    long end() {
        return end.getAcquire();
    }
}
