package io.jfabric.efa.soft;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import io.jfabric.efa.device.LinkedQueue;
import io.jfabric.efa.device.Registration;
import io.jfabric.efa.device.Request;
import io.jfabric.os.MappedFiles;
import io.jfabric.os.TcpSocket;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers small frames in a buffer, and sends long bodies from where they are. */
final class FrameWriter {
    private static final int COPY_LIMIT = 4096;
    private static final int ROOM = Frames.LONG_HEADER + COPY_LIMIT + 2 * Frames.HEADER;

    /** What stands for the rest of a body whose memory has gone. */
    private static final MemorySegment ZEROS = Arena.ofAuto().allocate(COPY_LIMIT);

    /** A request of this side's, or the answer to one of the peer's. Reused. */
    private static final class Frame extends LinkedQueue.Node {
        int kind;
        int flags;
        int length;
        long offset;

        @Nullable
        Registration source;

        @Nullable
        Request request;
    }

    private final Connection connection;
    private final MemorySegment buffer;
    private final Queue<Frame> queue = new LinkedQueue<>();
    private final LinkedQueue<Frame> unused = new LinkedQueue<>();

    /** The packets that are finished once the buffer has been sent. */
    private final Queue<Request> unconfirmed = new LinkedQueue<>();

    private long start;
    private long end;
    private @Nullable Frame body;
    private long bodySent;
    private boolean bodyFailed;
    private boolean corked;

    FrameWriter(Connection connection, MemorySegment buffer) {
        this.connection = connection;
        this.buffer = buffer;
    }

    /** Puts bytes ahead of all frames. */
    void prepend(byte[] greeting) {
        MemorySegment.copy(greeting, 0, buffer, JAVA_BYTE, 0, greeting.length);
        end = greeting.length;
    }

    /** Tells whether one frame can be added without taking memory. */
    boolean reserve() {
        try {
            return !unused.isEmpty() || unused.add(new Frame());
        } catch (OutOfMemoryError e) {
            return false;
        }
    }

    void add(Request request) {
        int kind = switch (request.kind) {
            case SEND -> Frames.PACKET;
            case WRITE -> Frames.WRITE;
            case READ -> Frames.READ;
        };
        add(
                        kind,
                        kind == Frames.PACKET && request.confirmed ? Frames.CONFIRM : 0,
                        request.local,
                        request.offset,
                        request.length)
                .request = request;
    }

    void addAck(int status) {
        var _ = add(Frames.ACK, status, null, 0, 0);
    }

    /** Adds the bytes that the peer has asked for, and their ACK. */
    void addData(Registration source, long offset, int length) {
        var _ = add(Frames.DATA, 0, source, offset, length);
    }

    private Frame add(int kind, int flags, @Nullable Registration source, long offset, int length) {
        Frame frame = unused.isEmpty() ? new Frame() : unused.remove();
        frame.kind = kind;
        frame.flags = flags;
        frame.source = source;
        frame.offset = offset;
        frame.length = length;
        queue.add(frame);
        return frame;
    }

    int queued() {
        return queue.size();
    }

    /** Tells whether all has been handed to the kernel, and none of it is held back there. */
    boolean isDone() {
        return start == end && body == null && queue.isEmpty() && !corked;
    }

    /** Sends as much as the socket takes. */
    void flush(boolean more) {
        while (true) {
            while (body == null && !queue.isEmpty() && end + ROOM <= buffer.byteSize()) {
                stage(queue.remove());
            }
            if (start == end && body == null) {
                break;
            }
            if (!(body == null ? sendBuffer(more) : sendBody(body))) {
                return;
            }
        }
        if (corked && !more) {
            corked = false;
            connection.socket.push();
        }
    }

    private void stage(Frame frame) {
        put(Frames.header(frame.kind, frame.flags, frame.length));
        Request request = frame.request;
        if (request != null && frame.kind != Frames.PACKET) {
            put(request.remoteAddress);
            put(request.remoteKey);
        }
        bodyFailed = false;
        if (frame.kind == Frames.READ || frame.kind == Frames.ACK) {
            finish(frame);
        } else if (frame.length > COPY_LIMIT) {
            body = frame;
            bodySent = 0;
        } else {
            try {
                MemorySegment.copy(open(frame), frame.offset, buffer, end, frame.length);
                MappedFiles.check(open(frame));
            } catch (IllegalStateException | WrongThreadException | InternalError e) {
                bodyFailed = true;
                MemorySegment.copy(ZEROS, 0, buffer, end, frame.length);
            }
            end += frame.length;
            finish(frame);
        }
    }

    private static MemorySegment open(Frame frame) {
        return requireNonNull(frame.source).openSegment();
    }

    private void put(long word) {
        buffer.set(JAVA_LONG_UNALIGNED, end, word);
        end += Long.BYTES;
    }

    /** Stages what follows a frame's body. */
    private void finish(Frame frame) {
        Request request = frame.request;
        if (frame.kind == Frames.DATA) {
            put(Frames.header(Frames.ACK, bodyFailed ? Frames.FAULT : Frames.DONE, 0));
        } else if (request != null && frame.kind == Frames.WRITE) {
            put(Frames.header(
                    Frames.END, bodyFailed ? Frames.ABORTED : request.hasData ? Frames.HAS_DATA : 0, request.data));
        }
        if (request != null) {
            (frame.kind == Frames.PACKET && !request.confirmed ? unconfirmed : connection.awaited).add(request);
        }
        frame.request = null;
        frame.source = null;
        unused.push(frame);
    }

    private boolean sendBuffer(boolean more) {
        long count = end - start;
        long sent = connection.socket.send(buffer, start, count, more);
        corked = more;
        advance(Math.max(sent, 0));
        return sent == count;
    }

    private boolean sendBody(Frame frame) {
        long head = end - start;
        long count = bodyFailed ? Math.min(frame.length - bodySent, COPY_LIMIT) : frame.length - bodySent;
        long sent;
        try {
            sent = connection.socket.send(
                    connection.scratch,
                    buffer,
                    start,
                    head,
                    bodyFailed ? ZEROS : open(frame),
                    bodyFailed ? 0 : frame.offset + bodySent,
                    count);
            if (sent == TcpSocket.NOT_NOW && !bodyFailed) {
                requireNonNull(frame.source).probe(frame.offset + bodySent);
            }
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            bodyFailed = true;
            return true;
        }
        corked = false;
        advance(Math.clamp(sent, 0, head));
        bodySent += Math.max(0, sent - head);
        if (bodySent == frame.length) {
            body = null;
            finish(frame);
            advance(0);
        }
        return sent == head + count;
    }

    private void advance(long sent) {
        start += sent;
        if (start == end) {
            start = 0;
            end = 0;
            while (!unconfirmed.isEmpty()) {
                connection.device.sent.add(unconfirmed.remove());
            }
        }
    }

    /** Removes the requests that have not been finished. */
    void drainTo(List<Request> requests) {
        requests.addAll(unconfirmed);
        Stream.concat(Stream.ofNullable(body), queue.stream())
                .map(frame -> frame.request)
                .filter(Objects::nonNull)
                .forEach(requests::add);
    }
}
