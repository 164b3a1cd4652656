package io.jfabric.provider.channel;

import io.jfabric.Address;
import io.jfabric.core.Failure;
import io.jfabric.core.Flags;
import io.jfabric.core.OneSided;
import io.jfabric.core.Operation;
import io.jfabric.hmem.IoCursor;
import org.jspecify.annotations.Nullable;

/** Writes the frames of an initiator's operations. The caller has made sure that there is room for one frame. */
final class RequestWriter {
    /** The flags that a target hears of, for a message and for an access. */
    static final long MESSAGE_FLAGS = Flags.MESSAGE | Flags.TAGGED | Flags.REMOTE_DATA;

    static final long ACCESS_FLAGS = Flags.ACCESS | Flags.READ | Flags.WRITE | Flags.COMPARE | Flags.REMOTE_DATA;

    private final FramedChannel frames;

    RequestWriter(FramedChannel frames) {
        this.frames = frames;
    }

    void hello(Address own, Address dialled, long channelNumber) {
        byte[] first = own.toBytes();
        byte[] second = dialled.toBytes();
        Frame frame = frames.begin(Frame.HELLO, 0, channelNumber)
                .data(Frame.VERSION)
                .size(first.length)
                .length(first.length + second.length);
        frame.bytes.asByteBuffer().position(frame.payload()).put(first).put(second);
        frames.commit();
    }

    /** Writes a whole message, or returns why its buffers cannot be read. */
    @Nullable
    Failure eager(Operation send, long stamp) {
        return commitWithBytes(message(Frame.EAGER, send, stamp), send.buffers.seek(0), send.messageSize);
    }

    void readyToSend(Operation send, long stamp) {
        message(Frame.READY_TO_SEND, send, stamp).size(send.messageSize);
        frames.commit();
    }

    private Frame message(int type, Operation send, long stamp) {
        return frames.begin(type, send.id, stamp)
                .flags(send.flags & MESSAGE_FLAGS)
                .tag(send.tag)
                .data(send.data);
    }

    /** Writes the start of a write, or all of a read or an atomic; or returns why an atomic's values cannot be read. */
    @Nullable
    Failure access(Operation access, long stamp) {
        OneSided parts = access.oneSided();
        Frame frame = frames.begin(Frame.ACCESS, access.id, stamp)
                .flags(access.flags & ACCESS_FLAGS)
                .data(access.data)
                .size(parts.rangeCount());
        int at = frame.payload();
        for (int i = 0; i < parts.rangeCount(); i++, at += Frame.RANGE) {
            frame.bytes.set(Frame.LONG, at, parts.region(i).key());
            frame.bytes.set(Frame.LONG, at + Long.BYTES, parts.byteOffset(i));
            frame.bytes.set(Frame.LONG, at + 2 * Long.BYTES, parts.byteCount(i));
        }
        if (access.is(Flags.ATOMIC)) {
            frame.tag((long) OneSided.number(parts.type) << Integer.SIZE | OneSided.number(parts.operator));
            try {
                parts.readValues(access, frame.bytes, at);
            } catch (IllegalStateException | WrongThreadException | InternalError e) {
                return Failure.ofBuffer(e);
            }
            at += (int) (access.messageSize + parts.compares.byteSize());
        }
        frame.length(at - frame.payload());
        frames.commit();
        return null;
    }

    /** Writes the next of some remaining bytes, or returns why they cannot be read. */
    @Nullable
    Failure data(int type, int id, long stamp, IoCursor source, long remaining) {
        return commitWithBytes(frames.begin(type, id, stamp), source, Math.min(remaining, Frame.MAX_PAYLOAD));
    }

    private @Nullable Failure commitWithBytes(Frame frame, IoCursor source, long count) {
        try {
            source.read(frame.bytes, frame.payload(), count);
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            return Failure.ofBuffer(e);
        }
        frame.length((int) count);
        frames.commit();
        return null;
    }

    void abort(long stamp) {
        frames.begin(Frame.ABORT, 0, stamp);
        frames.commit();
    }
}
