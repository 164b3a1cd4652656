package io.jfabric.efa.soft;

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

    // Counts of packets: those written to the buffer, and those of them that the peer has said it has taken.
    private long written;
    private long taken;

    // The counts at the last promised packet that has been written, that was unconfirmed, and that has been given back
    // so.
    private long lastWritten;
    private long lastUnconfirmed;
    private long lastGivenBack;
    private int queuedPromises;

    /** The count of the peer's packets that it has been told of. */
    private long told;

    FrameWriter(Connection connection, MemorySegment buffer) {
        this.connection = connection;
        this.buffer = buffer;
    }

    /** Takes the count of packets in a frame's header, and tells whether the peer can have taken so many. */
    boolean acknowledge(long header) {
        long count = Frames.taken(header, taken);
        taken = Math.min(count, written);
        return count == taken;
    }

    boolean hasQueuedPromises() {
        return queuedPromises > 0;
    }

    boolean hasUntakenWrittenPromises() {
        return lastWritten > taken;
    }

    boolean hasUntakenPromises() {
        return lastGivenBack > taken;
    }

    /** Sees to it that the peer hears of all packets that have been taken, and tells whether that needs a frame. */
    boolean tellTaken() {
        long frames = queue.isEmpty() ? Math.ceilDiv(connection.reader.packetCount() - told, Frames.MAX_TAKEN) : 0;
        for (long i = 0; i < frames; i++) {
            addControl(Frames.TAKEN, 0, 0);
        }
        return frames > 0;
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
        queuedPromises += request.promised ? 1 : 0;
    }

    /** Adds a frame that is only a header. */
    void addControl(int kind, int flags, int number) {
        var _ = add(kind, flags, null, 0, number);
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
        putHeader(frame.kind, frame.flags, frame.length);
        Request request = frame.request;
        if (request != null && frame.kind != Frames.PACKET) {
            put(request.remoteAddress);
            put(request.remoteKey);
        }
        bodyFailed = false;
        if (frame.kind == Frames.READ || frame.source == null) {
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

    private void putHeader(int kind, int flags, int number) {
        told = Math.min(connection.reader.packetCount(), told + Frames.MAX_TAKEN);
        put(Frames.withTaken(Frames.header(kind, flags, number), told));
    }

    private void put(long word) {
        buffer.set(JAVA_LONG_UNALIGNED, end, word);
        end += Long.BYTES;
    }

    /** Stages what follows a frame's body. */
    private void finish(Frame frame) {
        Request request = frame.request;
        if (frame.kind == Frames.DATA) {
            putHeader(Frames.ACK, bodyFailed ? Frames.FAULT : Frames.DONE, 0);
        } else if (request != null && frame.kind == Frames.WRITE) {
            putHeader(Frames.END, bodyFailed ? Frames.ABORTED : request.hasData ? Frames.HAS_DATA : 0, request.data);
        }
        if (request != null) {
            (frame.kind == Frames.PACKET && !request.confirmed ? unconfirmed : connection.awaited).add(request);
            written += frame.kind == Frames.PACKET ? 1 : 0;
            if (request.promised) {
                queuedPromises--;
                lastWritten = frame.kind == Frames.PACKET ? written : Long.MAX_VALUE; // no count tells of a write
                lastUnconfirmed = request.confirmed || frame.kind != Frames.PACKET ? lastUnconfirmed : written;
            }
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
                    connection.device.scratch,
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
            lastGivenBack = lastUnconfirmed;
            while (!unconfirmed.isEmpty()) {
                connection.device.sent.add(unconfirmed.remove());
            }
        }
    }

    /** Removes the requests that have not been finished. */
    void drainTo(List<Request> requests) {
        for (Request request; (request = unconfirmed.poll()) != null; ) {
            requests.add(request);
        }
        Stream.concat(Stream.ofNullable(body), queue.stream())
                .map(frame -> frame.request)
                .filter(Objects::nonNull)
                .forEach(requests::add);
    }
}
