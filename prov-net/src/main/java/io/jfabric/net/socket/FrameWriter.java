package io.jfabric.net.socket;

import static java.util.Objects.requireNonNull;

import io.jfabric.core.LinkedQueue;
import io.jfabric.net.builtin.WorkRequest;
import io.jfabric.net.device.Registration;
import io.jfabric.os.Scopes;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Stages frames in a {@link SendBuffer}. A long body that is the application's memory goes from where it is, behind that. */
final class FrameWriter {
    private static final int COPY_LIMIT = 4096;
    private static final int ROOM = Frames.LONG_HEADER + COPY_LIMIT + 2 * Frames.HEADER;

    /** The most that is held back for further frames to join. */
    private static final int BATCH_BYTES = 60 << 10;

    /** The most that one of the flusher's turns sends, since the endpoint may be waiting for it. */
    private static final long TURN_BYTES = 2 << 20;

    /** What stands for the rest of a body whose memory has gone. */
    private static final MemorySegment ZEROS = Arena.ofAuto().allocate(COPY_LIMIT);

    /** A request of this side's, or the answer to one of the peer's. Reused. */
    private static final class Frame extends LinkedQueue.Node {
        int kind;
        int flags;
        int length;
        boolean confined;

        // The bytes of an answer. Those of a request may move until they are sent.
        long offset;

        @Nullable
        Registration source;

        @Nullable
        WorkRequest request;

        MemorySegment memory() {
            return requireNonNull(request == null ? source : request.local).segment();
        }

        long offset() {
            return request == null ? offset : request.offset;
        }
    }

    final Promises promises = new Promises();

    private final SocketConnection connection;
    private final SendBuffer staged;
    private final Queue<Frame> queue = new LinkedQueue<>();
    private final LinkedQueue<Frame> unused = new LinkedQueue<>();

    /** The packets that are finished once the buffer has been sent. */
    private final Queue<WorkRequest> unconfirmed = new LinkedQueue<>();

    private @Nullable Frame body;
    private long bodySent;
    private boolean bodyFailed;

    // Of the frames that have not been staged to their ends: the requests, and those that only one thread can read.
    private int requests;
    private int confined;

    /** The count of the peer's packets that it has been told of. */
    private long told;

    FrameWriter(SocketConnection connection, MemorySegment buffer) {
        this.connection = connection;
        staged = new SendBuffer(buffer);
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

    void add(WorkRequest request) {
        int kind = switch (request.kind) {
            case SEND -> Frames.PACKET;
            case WRITE -> Frames.WRITE;
            case READ -> Frames.READ;
        };
        int flags = kind == Frames.PACKET && request.confirmed ? Frames.CONFIRM : 0;
        add(kind, flags, request.length, kind == Frames.WRITE ? request.local : null).request = request;
        requests++;
        promises.posted(request);
    }

    /** Adds a frame that is only a header. */
    void addControl(int kind, int flags, int number) {
        var _ = add(kind, flags, number, null);
    }

    /** Adds the bytes that the peer has asked for, and their ACK. */
    void addData(Registration source, long offset, int length) {
        Frame frame = add(Frames.DATA, 0, length, source);
        frame.source = source;
        frame.offset = offset;
    }

    private Frame add(int kind, int flags, int length, @Nullable Registration usersMemory) {
        Frame frame = unused.isEmpty() ? new Frame() : unused.remove();
        frame.kind = kind;
        frame.flags = flags;
        frame.length = length;
        frame.confined = usersMemory != null && !usersMemory.isClosed() && Scopes.isConfined(usersMemory.segment());
        confined += frame.confined ? 1 : 0;
        queue.add(frame);
        return frame;
    }

    int queued() {
        return queue.size();
    }

    /** Tells whether the flusher could not get past a frame, whose memory is confined to another thread. */
    boolean hasConfined() {
        return confined > 0;
    }

    /** Tells whether the wire has all. */
    boolean isDone() {
        return staged.byteCount() == 0 && body == null && queue.isEmpty();
    }

    /** Tells whether something is left that the peer has not asked for, and which the flusher should therefore send. */
    boolean hasRequests() {
        return requests > 0 || (body == null && staged.byteCount() > 0);
    }

    /** Stages what it can, and tells whether that is everything, and little enough to wait for more. */
    boolean tryHoldBack() {
        stageAll(false);
        return body == null && queue.isEmpty() && staged.byteCount() < BATCH_BYTES;
    }

    /** Sends as much as the wire takes, or for the flusher as much as suits its turn. */
    void flush(Wire wire, boolean byFlusher) {
        long limit = byFlusher ? wire.position() + TURN_BYTES : Long.MAX_VALUE;
        do {
            stageAll(byFlusher);
        } while (send(wire, byFlusher && body != null && body.confined ? null : body) && wire.position() < limit);
    }

    private void stageAll(boolean byFlusher) {
        while (body == null && !queue.isEmpty() && staged.hasRoom(ROOM) && !(byFlusher && queue.element().confined)) {
            stage(queue.remove());
        }
    }

    private void stage(Frame frame) {
        putHeader(frame.kind, frame.flags, frame.length);
        WorkRequest request = frame.request;
        if (request != null && frame.kind != Frames.PACKET) {
            staged.put(request.remoteAddress);
            staged.put(request.remoteKey);
        }
        bodyFailed = false;
        if (frame.kind == Frames.READ || (request == null && frame.source == null)) {
            finish(frame);
        } else if (frame.length > COPY_LIMIT && frame.kind == Frames.PACKET && !requireNonNull(request).confirmed) {
            staged.splice(request); // one that is confirmed would be given back at the peer's word, sent or not
            finish(frame);
        } else if (frame.length > COPY_LIMIT) {
            body = frame;
            bodySent = 0;
        } else {
            try {
                staged.put(frame.memory(), frame.offset(), frame.length);
            } catch (IllegalStateException | WrongThreadException | InternalError e) {
                bodyFailed = true;
                staged.put(ZEROS, 0, frame.length);
            }
            finish(frame);
        }
    }

    private void putHeader(int kind, int flags, int number) {
        told = Math.min(connection.reader.packetCount(), told + Frames.MAX_TAKEN);
        staged.put(Frames.withTaken(Frames.header(kind, flags, number), told));
    }

    /** Stages what follows a frame's body. */
    private void finish(Frame frame) {
        WorkRequest request = frame.request;
        if (frame.kind == Frames.DATA) {
            putHeader(Frames.ACK, bodyFailed ? Frames.FAULT : Frames.DONE, 0);
        } else if (request != null && frame.kind == Frames.WRITE) {
            putHeader(Frames.END, bodyFailed ? Frames.ABORTED : request.hasData ? Frames.HAS_DATA : 0, (int)
                    request.data);
        }
        if (request != null) {
            (frame.kind == Frames.PACKET && !request.confirmed ? unconfirmed : connection.awaited).add(request);
            requests--;
            promises.staged(request);
        }
        confined -= frame.confined ? 1 : 0;
        frame.request = null;
        frame.source = null;
        unused.push(frame);
    }

    /** Sends the buffer, and then the rest of a frame's body; and tells whether the wire may take more. */
    private boolean send(Wire wire, @Nullable Frame frame) {
        long head = staged.byteCount();
        long left = frame == null ? 0 : frame.length - bodySent;
        long count = bodyFailed ? Math.min(left, COPY_LIMIT) : left;
        wire.socket.expectMore(frame != null && frame.kind != Frames.PACKET); // its END or its ACK
        if (head + count == 0) {
            boolean _ = wire.flush();
            return false;
        }
        long sent;
        try {
            sent = frame == null || bodyFailed
                    ? staged.send(wire, ZEROS, 0, count)
                    : staged.send(wire, frame.memory(), frame.offset() + bodySent, count);
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            bodyFailed = true;
            return true;
        }
        bodySent += Math.max(0, sent - head);
        advance(wire, Math.clamp(sent, 0, head));
        if (frame != null && bodySent == frame.length) {
            body = null;
            finish(frame);
            advance(wire, 0);
        }
        return sent == head + count;
    }

    private void advance(Wire wire, long sent) {
        staged.advance(sent);
        if (staged.byteCount() == 0) {
            promises.given(wire);
            while (!unconfirmed.isEmpty()) {
                connection.device.sent.add(unconfirmed.remove());
            }
        }
    }

    /** Removes the requests that have not been finished. */
    void drainTo(List<WorkRequest> unfinished) {
        for (WorkRequest request; (request = unconfirmed.poll()) != null; ) {
            unfinished.add(request);
        }
        Stream.concat(Stream.ofNullable(body), queue.stream())
                .map(frame -> frame.request)
                .filter(Objects::nonNull)
                .forEach(unfinished::add);
    }
}
