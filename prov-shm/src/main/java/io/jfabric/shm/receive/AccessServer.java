package io.jfabric.shm.receive;

import io.jfabric.core.Flags;
import io.jfabric.core.PeerState;
import io.jfabric.core.ServedAccess;
import io.jfabric.core.Verdict;
import io.jfabric.hmem.IoCursor;
import io.jfabric.os.Window;
import io.jfabric.shm.layout.AccessRecord;
import io.jfabric.shm.layout.Records;
import io.jfabric.shm.ring.ProtocolViolation;
import io.jfabric.shm.ring.RingLayout;
import io.jfabric.shm.ring.RingReader;

/** Runs the reads, writes and atomics that come through one link, one after the other. */
final class AccessServer {
    private enum State {
        IDLE,
        OFFERED,
        CONTINUING
    }

    private final ServedAccess access;
    private final PeerState initiator;

    private State state = State.IDLE;
    private long data;

    /** The bytes that have still to come through the ring. */
    private long left;

    AccessServer(ServedAccess access, PeerState initiator) {
        this.access = access;
        this.initiator = initiator;
    }

    /**
     * The short path: runs the ring's next records for as long as each is a whole plain read or write with nothing amiss,
     * moves past them, and returns their number.
     */
    int servePlain(RingReader requests, int limit) {
        int count = 0;
        for (; count < limit && state == State.IDLE; count++, requests.advance()) {
            long header = requests.peek();
            if (!requests.isNext(header) || RingLayout.kind(header) != Records.ACCESS) {
                break;
            }
            long payload = requests.payloadOf(header);
            long first = requests.first();
            int length = RingLayout.length(header) - AccessRecord.bodyOffset(1);
            if ((first != AccessRecord.PLAIN_WRITE && first != AccessRecord.PLAIN_READ)
                    || payload == RingReader.NONE
                    || length < 0
                    || AccessRecord.byteCount(payload) != length
                    || !access.tryWhole(
                            first == AccessRecord.PLAIN_READ ? Flags.READ : Flags.WRITE,
                            AccessRecord.key(payload),
                            AccessRecord.byteOffset(payload),
                            Window.MEMORY,
                            Window.bounded(payload + AccessRecord.bodyOffset(1)),
                            length)) {
                break;
            }
            if (first == AccessRecord.PLAIN_READ) {
                requests.answer(AccessRecord.withAnswer(0));
            }
        }
        return count;
    }

    /** Runs the {@link Records#ACCESS} that is the ring's current record, or as much of it as that has. */
    void access(RingReader requests) {
        long first = requests.first();
        accessGenerally(requests, first);
        if (first == AccessRecord.PLAIN_READ) {
            requests.answer(AccessRecord.withAnswer(access.verdict().number()));
        }
    }

    private void accessGenerally(RingReader requests, long first) {
        int offset = begin(requests, first);
        long body = requests.payload() + offset;
        int length = requests.length() - offset;
        long flags = AccessRecord.flags(first);
        if ((flags & Flags.ATOMIC) == 0) {
            move(requests, body, length);
            return;
        }
        if (left > length || length != ((flags & Flags.COMPARE) != 0 ? 2 * left : left)) {
            throw new ProtocolViolation("an atomic on " + left + " bytes has " + length + " bytes of values");
        }
        access.apply(Window.MEMORY, body);
        finish(requests);
    }

    private int begin(RingReader requests, long first) {
        if (state != State.IDLE) {
            throw new ProtocolViolation("an access begins within another");
        }
        int offset = AccessRecord.begin(access, first, requests.payload(), requests.length());
        data = requests.second();
        left = access.byteCount();
        return offset;
    }

    /** Runs a {@link Records#CONTINUE}. */
    void proceed(RingReader requests) {
        if (state != State.CONTINUING) {
            throw new ProtocolViolation("a record continues an access that has not begun");
        }
        if (requests.length() == 0) {
            access.fail();
            finish(requests);
        } else {
            move(requests, requests.payload(), requests.length());
        }
    }

    private void move(RingReader requests, long bytes, int length) {
        if (length > left) {
            throw new ProtocolViolation("an access has more bytes than its ranges");
        }
        access.copy(Window.MEMORY, bytes, length);
        left -= length;
        if (left == 0) {
            finish(requests);
        } else {
            state = State.CONTINUING;
            answer(requests);
        }
    }

    /** Begins the write of a {@link Records#OFFER}, and returns where the record's body starts. */
    int beginOffer(RingReader requests) {
        long first = requests.first();
        if ((AccessRecord.flags(first) & (Flags.READ | Flags.ATOMIC)) != 0) {
            throw new ProtocolViolation("an offer is not of a write");
        }
        return begin(requests, first);
    }

    /** Leaves that write's bytes to the fetcher until {@link #endOffer}, and returns how many of them are wanted. */
    long acceptOffer(long size) {
        if (size != left) {
            throw new ProtocolViolation("an offer is not the bytes of its write");
        }
        state = State.OFFERED;
        return access.verdict() == Verdict.GRANTED ? size : 0;
    }

    /** Returns where those bytes go. */
    IoCursor memory() {
        return access.memory();
    }

    /** Ends an offered write, and returns the answer to it. */
    Verdict endOffer(boolean hasAllBytes) {
        if (!hasAllBytes) {
            access.fail();
        }
        state = State.IDLE;
        Verdict verdict = access.verdict();
        access.end(initiator, data);
        return verdict;
    }

    private void answer(RingReader requests) {
        if (access.verdict() != Verdict.GRANTED) {
            requests.answer(AccessRecord.withAnswer(access.verdict().number()));
        }
    }

    private void finish(RingReader requests) {

        if (state != State.IDLE) { // storing a reference can cost the collector's barrier a full fence
            state = State.IDLE;
        }
        answer(requests);
        access.end(initiator, data);
    }

    /** Fails the access that the initiator has left unfinished, if there is one. */
    void abandon() {
        if (state != State.IDLE) {
            access.fail();
            access.end(initiator, data);
        }
    }
}
