package io.jfabric.provider.channel;

import io.jfabric.Errno;
import io.jfabric.core.Failure;
import io.jfabric.os.Log;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import org.jspecify.annotations.Nullable;

/** Cuts a channel's input into frames, and buffers the frames that are written to it. */
final class FramedChannel {
    private static final int LARGEST_FRAME = Frame.HEADER + Frame.MAX_PAYLOAD;

    /** Enough for a greeting with two of the longest addresses. */
    private static final int GREETING_ROOM = 4096;

    final ByteChannel channel;

    private ByteBuffer input = ByteBuffer.allocate(GREETING_ROOM);
    private ByteBuffer output = ByteBuffer.allocate(0);
    private Frame incoming = new Frame(MemorySegment.ofBuffer(input));
    private Frame outgoing = new Frame(MemorySegment.ofBuffer(output));
    private boolean inputEnded;

    /** Output is dropped after a failed write. The link lasts until the input ends, so that all of that is read. */
    private boolean outputEnded;

    private @Nullable Exception problem;
    private long consumed;
    private long written;

    /** The value that {@link #written} must reach, or closing would lose an inject. */
    private long promised;

    /** Makes one that can only read a greeting, so that a stranger costs little. */
    FramedChannel(ByteChannel channel) {
        this.channel = channel;
    }

    /** Takes the buffers that all other frames need. If there is no memory for them, nothing changes. */
    FramedChannel widen() {
        ByteBuffer wideInput = ByteBuffer.allocateDirect(2 * LARGEST_FRAME);
        ByteBuffer wideOutput = ByteBuffer.allocateDirect(2 * LARGEST_FRAME);
        Frame wideIncoming = new Frame(MemorySegment.ofBuffer(wideInput));
        outgoing = new Frame(MemorySegment.ofBuffer(wideOutput));
        output = wideOutput;
        wideIncoming.start = incoming.start;
        incoming = wideIncoming;
        input = wideInput.put(input.flip());
        return this;
    }

    /** Reads what has arrived, and returns 1 if anything has changed. */
    int fill() {
        if (incoming.start > 0) {
            input.flip().position(incoming.start).compact();
            incoming.start = 0;
        }
        if (inputEnded || !input.hasRemaining()) {
            return 0;
        }
        int count = -1;
        try {
            count = channel.read(input);
        } catch (IOException | RuntimeException e) {
            failed(e);
        }
        inputEnded = count < 0;
        outputEnded |= inputEnded;
        return count == 0 ? 0 : 1;
    }

    private void failed(Exception cause) {
        problem = problem == null ? cause : problem;
        outputEnded = true;
        inputEnded |= cause instanceof RuntimeException; // such a channel cannot be relied on to end its input
    }

    /** Drops what has arrived, so that the other side can go on writing, and returns 1 if anything has changed. */
    int discardInput() {
        incoming.start = input.position();
        return fill();
    }

    /** Returns the next frame if all of it has been read. It stays the next until it is {@linkplain #consume consumed}. */
    @Nullable
    Frame next() {
        int available = input.position() - incoming.payload();
        if (available < 0) {
            return null;
        }
        int length = incoming.length();
        ProtocolViolation.refuseIf(
                length < 0 || length > Math.min(Frame.MAX_PAYLOAD, input.capacity() - Frame.HEADER),
                "a frame is too long");
        return length <= available ? incoming : null;
    }

    void consume() {
        int length = Frame.HEADER + incoming.length();
        consumed += length;
        incoming.start += length;
    }

    /** Returns the number of bytes in the frames that have been consumed. */
    long consumed() {
        return consumed;
    }

    /** Tells whether the other side has gone, and every frame of its has been consumed. */
    boolean hasEnded() {
        return inputEnded && next() == null;
    }

    /** Says why the channel has ended. */
    Failure failure(String peer) {
        if (problem == null) {
            return new Failure(Errno.ECONNRESET, peer + " has closed its endpoint or died, or has hung up");
        }
        return written == 0 && consumed == 0
                ? new Failure(Errno.ECONNREFUSED, "cannot reach " + peer + ": " + problem)
                : new Failure(Errno.ECONNRESET, "the channel to " + peer + " has broken: " + problem);
    }

    boolean dropsOutput() {
        return outputEnded;
    }

    /** Tells whether one more frame of any length can be written. */
    boolean hasRoom() {
        return output.remaining() >= LARGEST_FRAME;
    }

    /** Starts a frame, for which there must be room. It is sent only if it is {@linkplain #commit committed}. */
    Frame begin(int type, int id, long stamp) {
        outgoing.start = output.position();
        return outgoing.reset(type, id, stamp);
    }

    void commit() {
        output.position(outgoing.payload() + outgoing.length());
    }

    /** Returns the number of bytes in all frames so far. After a failure, those count as never written. */
    long position() {
        return outputEnded ? Long.MAX_VALUE : written + output.position();
    }

    /** Returns how many of those the channel has taken. */
    long written() {
        return written;
    }

    /** Notes that the frames so far must go out even if the endpoint is closed. */
    void promise() {
        promised = position();
    }

    /** Tells whether the channel has yet to take some promised bytes, and may still do so. */
    boolean owesBytes() {
        return written < promised && !outputEnded;
    }

    /** Writes what the channel takes, and returns 1 if that has made room. */
    int flush() {
        int buffered = output.position();
        if (buffered == 0) {
            return 0;
        }
        output.flip();
        try {
            if (!outputEnded) {
                channel.write(output);
            }
        } catch (IOException | RuntimeException e) {
            failed(e);
        } finally {
            written += output.position();
            output.position(outputEnded ? buffered : output.position()).compact();
        }
        return output.position() < buffered ? 1 : 0;
    }

    void close() {
        close(channel);
    }

    static void close(ByteChannel channel) {
        try {
            channel.close();
        } catch (IOException | RuntimeException e) {
            new Log("io.jfabric").log(Level.DEBUG, "cannot close a channel", e);
        }
    }
}
