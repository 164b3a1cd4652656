package io.jfabric.conformance.harness;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.jfabric.Memory;
import java.lang.foreign.MemorySegment;

/** Test bytes: a function of a seed and of the place in the message, so that any misplaced byte shows. */
public final class Payload {
    private static final long ODD = 0x9E3779B97F4A7C15L;

    private Payload() {}

    /** Returns the first bytes of a seed's payload. */
    public static byte[] bytes(long seed, int byteCount) {
        byte[] bytes = new byte[byteCount];
        fill(MemorySegment.ofArray(bytes), seed);
        return bytes;
    }

    /** Fills host memory with a seed's payload, and returns it. */
    public static Memory fill(Memory memory, long seed) {
        fill(memory.segment(), seed);
        return memory;
    }

    /** Fills a segment with a seed's payload. */
    public static void fill(MemorySegment segment, long seed) {
        long at = 0;
        for (; at + Long.BYTES <= segment.byteSize(); at += Long.BYTES) {
            segment.set(JAVA_LONG_UNALIGNED, at, word(seed, at));
        }
        for (; at < segment.byteSize(); at++) {
            segment.set(JAVA_BYTE, at, byteAt(seed, at));
        }
    }

    /** Fails the test unless host memory holds a seed's payload. */
    public static void check(Memory memory, long seed) {
        check(memory.segment(), seed);
    }

    /** Fails the test unless a segment holds a seed's payload. */
    public static void check(MemorySegment segment, long seed) {
        long at = mismatch(segment, seed);
        if (at >= 0) {
            throw new AssertionError("byte " + at + " of " + segment.byteSize() + " is not payload " + seed + "'s");
        }
    }

    /** Returns the place of the first byte that is not that of a seed's payload, or -1. */
    public static long mismatch(MemorySegment segment, long seed) {
        long at = 0;
        while (at + Long.BYTES <= segment.byteSize() && segment.get(JAVA_LONG_UNALIGNED, at) == word(seed, at)) {
            at += Long.BYTES;
        }
        while (at < segment.byteSize() && segment.get(JAVA_BYTE, at) == byteAt(seed, at)) {
            at++;
        }
        return at < segment.byteSize() ? at : -1;
    }

    private static long word(long seed, long at) {
        long mixed = (at + (seed + 1) * ODD) * ODD;
        return (mixed ^ (mixed >>> 29)) | 0x0101010101010101L; // no byte is 0, as untouched memory is
    }

    private static byte byteAt(long seed, long at) {
        return (byte) (word(seed, at & -Long.BYTES) >>> (Byte.SIZE * (at % Long.BYTES)));
    }
}
