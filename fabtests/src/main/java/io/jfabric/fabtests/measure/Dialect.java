package io.jfabric.fabtests.measure;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jfabric.conformance.harness.Payload;
import java.lang.foreign.MemorySegment;
import java.util.stream.LongStream;

/** Whose program the other side is, which decides the tags and the bytes that are checked. */
public enum Dialect {
    JFABRIC(1, 0),

    /** libfabric's fabtests, in which a tag is the count of its side's earlier sends. */
    FABTESTS(0, 1),

    FI_PINGPONG(1234, 0);

    private static final byte[] ALPHABET =
            "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ".getBytes(US_ASCII);

    /** How far {@code fi_pingpong} moves along the alphabet with each round trip. */
    private static final int STRIDE = 7;

    final long firstTag;
    final long tagStep;

    Dialect(long firstTag, long tagStep) {
        this.firstTag = firstTag;
        this.tagStep = tagStep;
    }

    void fill(MemorySegment bytes, long transfer) {
        if (this == JFABRIC) {
            Payload.fill(bytes, transfer);
        }
        for (long at = 0; this != JFABRIC && at < bytes.byteSize(); at++) {
            bytes.set(JAVA_BYTE, at, letter(transfer, at));
        }
    }

    /** Returns the place of the first wrong byte, or -1. */
    long mismatch(MemorySegment bytes, long transfer) {
        if (this == JFABRIC) {
            return Payload.mismatch(bytes, transfer);
        }
        return LongStream.range(0, bytes.byteSize())
                .filter(at -> bytes.get(JAVA_BYTE, at) != letter(transfer, at))
                .findFirst()
                .orElse(-1);
    }

    private byte letter(long transfer, long at) {
        long first = this == FI_PINGPONG ? Integer.toUnsignedLong((int) (transfer / 2) * STRIDE) : 0;
        return ALPHABET[(int) ((first + at) % ALPHABET.length)];
    }
}
