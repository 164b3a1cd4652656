package io.jfabric.provider.channel;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import org.jspecify.annotations.Nullable;

/** Cuts a channel's input into frames, and buffers the frames that are written to it. */
final class FramedChannel {
    private static final int LARGEST_FRAME = Frame.HEADER + Frame.MAX_PAYLOAD;

    final ByteChannel channel;

    private final ByteBuffer input = ByteBuffer.allocateDirect(2 * LARGEST_FRAME);
    private final ByteBuffer output = ByteBuffer.allocateDirect(2 * LARGEST_FRAME);
    private final Frame incoming = new Frame(MemorySegment.ofBuffer(input));
    private final Frame outgoing = new Frame(MemorySegment.ofBuffer(output));
    private boolean inputEnded;

    /** Output is dropped after a failed write. The link lasts until the input ends, so that all of that is read. */
    private boolean outputEnded;

    private long written;

    /** The value that {@link #written} must reach, or closing would lose an inject. */
    private long promised;

    FramedChannel(ByteChannel channel) {
        this.channel = channel;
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
        int count;
        try {
            count = channel.read(input);
        } catch (IOException e) {
            count = -1;
        }
        inputEnded = count < 0;
        outputEnded |= inputEnded;
        return count == 0 ? 0 : 1;
    }

    /** Returns the next frame if all of it has been read. It stays the next until it is {@linkplain #consume consumed}. */
    @Nullable
    Frame next() {
        int available = input.position() - incoming.payload();
        if (available < 0) {
            return null;
        }
        int length = incoming.length();
        ProtocolViolation.refuseIf(length < 0 || length > Frame.MAX_PAYLOAD, "a frame is too long");
        return length <= available ? incoming : null;
    }

    void consume() {
        incoming.start = incoming.payload() + incoming.length();
    }

    /** Tells whether the other side has gone, and every frame of its has been consumed. */
    boolean hasEnded() {
        return inputEnded && next() == null;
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

    /** Returns the number of bytes in all frames so far. */
    long position() {
        return written + output.position();
    }

    /** Returns how many of those the channel has taken. */
    long written() {
        return written;
    }

    /** Notes that the frames so far must go out even if the endpoint is closed. */
    void promise() {
        promised = position();
    }

    /** Tells whether the channel has yet to take some promised bytes. */
    boolean owesBytes() {
        return written < promised;
    }

    /** Writes what the channel takes, and returns 1 if that has made room. */
    int flush() {
        if (output.position() == 0) {
            return 0;
        }
        int buffered = output.position();
        output.flip();
        try {
            if (!outputEnded) {
                channel.write(output);
            }
        } catch (IOException e) {
            outputEnded = true;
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
        } catch (IOException e) {
            // nothing more is wanted of it
        }
    }
}
