package io.jfabric.net.socket;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.jfabric.os.ByteSocket;
import io.jfabric.os.CallScratch;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A socket while it carries a {@link Greeting}, whose messages are arrays of known lengths. It reads nothing beyond them. */
final class GreetingSocket {
    final ByteSocket socket;

    /** The message that is coming. */
    byte[] message = {};

    /** How much of that has come. */
    int length;

    boolean hasEnded;

    GreetingSocket(ByteSocket socket) {
        this.socket = socket;
    }

    /** Makes room for the next message. */
    void expect(int byteCount) {
        message = new byte[byteCount];
        length = 0;
    }

    /** Reads what has come, and tells whether the message is whole. */
    boolean receive() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment bytes = arena.allocate(message.length - length);
            long count = socket.receive(new CallScratch(arena), bytes, 0, bytes.byteSize());
            hasEnded = count == 0;
            MemorySegment.copy(bytes, JAVA_BYTE, 0, message, length, (int) Math.max(count, 0));
            length += (int) Math.max(count, 0);
            return length == message.length;
        }
    }

    /** Sends bytes behind the header of a frame. */
    void send(int kind, int flags, byte[] bytes) {
        socket.sendWhole(ByteBuffer.allocate(Frames.HEADER + bytes.length)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(Frames.header(kind, flags, bytes.length))
                .put(bytes)
                .array());
    }
}
