package io.jfabric.provider.channel;

import static io.jfabric.provider.channel.ProtocolViolation.refuseIf;

import io.jfabric.core.Flags;
import io.jfabric.core.OneSided;
import io.jfabric.core.PeerState;
import io.jfabric.core.ServedAccess;
import io.jfabric.core.Verdict;
import java.lang.foreign.MemorySegment;

/** Runs one initiator's reads, writes and atomics, one after the other. */
final class AccessServer {
    private enum State {
        IDLE,
        READING,
        WRITING
    }

    private final FramedChannel frames;
    private final ServedAccess access;
    private final PeerState initiator;
    private State state = State.IDLE;
    private int id;
    private long stamp;
    private long data;

    /** The bytes that have still to cross the channel. */
    private long left;

    AccessServer(FramedChannel frames, ServedAccess access, PeerState initiator) {
        this.frames = frames;
        this.access = access;
        this.initiator = initiator;
    }

    void begin(Frame frame) {
        long flags = frame.flags();
        refuseIf(state != State.IDLE, "it begins an access within another");
        refuseIf(!isAccess(flags), "it sends an access of no known kind");
        refuseIf(
                frame.size() < 0 || frame.size() > OneSided.MAX_RANGES || frame.size() * Frame.RANGE > frame.length(),
                "it sends an access without its ranges");
        access.begin(flags, (int) (frame.tag() >> Integer.SIZE), (int) frame.tag());
        int at = frame.payload();
        for (int i = 0; i < (int) frame.size(); i++, at += Frame.RANGE) {
            long count = frame.bytes.get(Frame.LONG, at + 2 * Long.BYTES);
            refuseIf(count < 0 || count > Long.MAX_VALUE - access.byteCount(), "it sends a range without a length");
            access.add(frame.bytes.get(Frame.LONG, at), frame.bytes.get(Frame.LONG, at + Long.BYTES), count, false);
        }
        id = frame.id();
        stamp = frame.stamp();
        data = frame.data();
        left = access.byteCount();
        if ((flags & Flags.ATOMIC) != 0) {
            applyAtomic(frame, at);
        } else if (left == 0) {
            finish();
        } else {
            state = (flags & Flags.READ) != 0 ? State.READING : State.WRITING;
        }
    }

    private static boolean isAccess(long flags) {
        long kind = flags & ~Flags.REMOTE_DATA;
        return kind == (Flags.RMA | Flags.READ)
                || kind == (Flags.RMA | Flags.WRITE)
                || kind == (Flags.ATOMIC | Flags.WRITE)
                || (kind & ~Flags.COMPARE) == (Flags.ATOMIC | Flags.READ);
    }

    private void applyAtomic(Frame frame, int values) {
        long expected = (frame.flags() & Flags.COMPARE) != 0 ? 2 * left : left;
        refuseIf(
                left > OneSided.MAX_ATOMIC_BYTES || frame.payload() + frame.length() - values != expected,
                "it sends an atomic without its values");
        access.apply(frame.bytes, values);
        Frame answer = done();
        if ((frame.flags() & Flags.READ) != 0 && access.verdict() == Verdict.GRANTED) {
            MemorySegment.copy(frame.bytes, values, answer.bytes, answer.payload(), left);
            answer.length((int) left);
        }
        frames.commit();
    }

    /** Takes the next bytes of a write. */
    void data(Frame frame) {
        refuseIf(state != State.WRITING || frame.length() > left, "it sends bytes that belong to no write");
        access.copy(frame.bytes, frame.payload(), frame.length());
        left -= frame.length();
        if (left == 0) {
            finish();
        }
    }

    /** Fails the write that is under way if it has this stamp, and tells whether it did. */
    boolean abort(long aborted) {
        boolean current = state == State.WRITING && stamp == aborted;
        if (current) {
            access.fail();
            finish();
        }
        return current;
    }

    /** Writes the next frame of a read, and tells whether one was under way. */
    boolean answer() {
        if (state != State.READING) {
            return false;
        }
        if (left > 0 && frames.dropsOutput()) {
            access.fail();
        }
        if (left == 0 || access.verdict() != Verdict.GRANTED) {
            finish();
            return true;
        }
        int count = (int) Math.min(left, Frame.MAX_PAYLOAD);
        Frame answer = frames.begin(Frame.ACCESS_DATA, id, stamp).length(count);
        access.copy(answer.bytes, answer.payload(), count);
        left -= count;
        if (access.verdict() == Verdict.GRANTED) {
            frames.commit();
        }
        return true;
    }

    private void finish() {
        done();
        frames.commit();
    }

    private Frame done() {
        state = State.IDLE;
        access.end(initiator, data);
        return frames.begin(Frame.DONE, id, stamp).size(access.verdict().number());
    }

    void close() {
        if (state != State.IDLE) {
            access.fail();
            access.end(initiator, data);
        }
    }
}
