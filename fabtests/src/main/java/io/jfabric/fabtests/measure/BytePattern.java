package io.jfabric.fabtests.measure;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.jfabric.fabtests.control.TestFailure;
import java.lang.foreign.MemorySegment;
import java.util.Locale;

/** The bytes that {@code -v} sends: a function of the transfer's number and of the place within it. */
final class BytePattern {
    private static final long ODD = 0x9E3779B97F4A7C15L;

    private BytePattern() {}

    static void fill(MemorySegment segment, long offset, long size, long transfer) {
        long at = 0;
        for (; at + Long.BYTES <= size; at += Long.BYTES) {
            segment.set(JAVA_LONG_UNALIGNED, offset + at, word(transfer, at));
        }
        for (; at < size; at++) {
            segment.set(JAVA_BYTE, offset + at, byteAt(transfer, at));
        }
    }

    /** Returns the place of the first wrong byte, or the size if there is none. */
    static long mismatch(MemorySegment segment, long offset, long size, long transfer) {
        long at = 0;
        while (at + Long.BYTES <= size && segment.get(JAVA_LONG_UNALIGNED, offset + at) == word(transfer, at)) {
            at += Long.BYTES;
        }
        while (at < size && segment.get(JAVA_BYTE, offset + at) == byteAt(transfer, at)) {
            at++;
        }
        return at;
    }

    static void check(MemorySegment segment, long offset, long size, long transfer) {
        long at = mismatch(segment, offset, size, transfer);
        if (at < size) {
            throw new TestFailure(String.format(
                    Locale.ROOT,
                    "wrong data: byte %d of %d in transfer %d is 0x%02x, not 0x%02x",
                    at,
                    size,
                    transfer,
                    segment.get(JAVA_BYTE, offset + at),
                    byteAt(transfer, at)));
        }
    }

    private static long word(long transfer, long at) {
        return (at + 1) * ODD + (transfer + 1) * 0x0101010101010101L;
    }

    /** Both of the processors that jfabric runs on are little-endian. */
    private static byte byteAt(long transfer, long at) {
        return (byte) (word(transfer, at & -Long.BYTES) >>> (Byte.SIZE * (at % Long.BYTES)));
    }
}
