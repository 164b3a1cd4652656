package io.jfabric.fabtests.measure;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jfabric.Domain;
import io.jfabric.Memory;
import io.jfabric.fabtests.control.TestFailure;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** The buffer of libfabric's fabtests, with their pattern: an area for receiving, and then one of the same length for sending. */
final class UpstreamBuffer implements AutoCloseable {
    private static final byte[] ALPHABET =
            "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ".getBytes(US_ASCII);
    private static final int ALIGNMENT = 64;

    /** The length of each area. */
    final long area;

    private final Buffer buffer;

    /** Each area has room for an acknowledgement before its transfers. */
    UpstreamBuffer(Plan plan, long transfers, Domain domain, Arena arena) {
        area = Math.ceilDiv(transfers + UpstreamSession.ACK_BYTES, ALIGNMENT) * ALIGNMENT;
        buffer = new Buffer(plan, 2 * area, domain, arena);
    }

    Memory memory() {
        return buffer.memory;
    }

    void fill(long offset, long size) {
        MemorySegment bytes = buffer.view(offset, 0);
        for (long at = 0; at < size; at += ALPHABET.length) {
            MemorySegment.copy(ALPHABET, 0, bytes, JAVA_BYTE, offset + at, (int) Math.min(ALPHABET.length, size - at));
        }
        buffer.publish(offset, size);
    }

    /** The pattern never changes, so what has been checked is cleared, lest it pass for the next transfer. */
    void checkAndClear(long offset, long size) {
        MemorySegment bytes = buffer.view(offset, size).asSlice(offset, size);
        for (long at = 0; at < size; at++) {
            if (bytes.get(JAVA_BYTE, at) != ALPHABET[(int) (at % ALPHABET.length)]) {
                throw new TestFailure(
                        "wrong data: byte " + at + " of " + size + " is not the pattern's; has the other side -v too?");
            }
        }
        bytes.fill((byte) 0);
        buffer.publish(offset, size);
    }

    @Override
    public void close() {
        buffer.close();
    }
}
