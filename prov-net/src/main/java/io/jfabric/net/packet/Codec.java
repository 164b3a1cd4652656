package io.jfabric.net.packet;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/**
 * Goes through a packet field by field. Each method writes its argument and returns it, or else returns what it reads.
 */
final class Codec {
    private MemorySegment memory = MemorySegment.NULL;
    private long at;
    private long end;
    private boolean writes;

    void start(MemorySegment packet, long offset, int length, boolean writing) {
        memory = packet;
        at = offset;
        end = offset + length;
        writes = writing;
    }

    long position() {
        return at;
    }

    private long take(long count) {
        if (count < 0 || count > end - at) {
            throw new MalformedPacket("its header is cut short");
        }
        at += count;
        return at - count;
    }

    int int32(int value) {
        if (writes) {
            memory.set(JAVA_INT_UNALIGNED, take(Integer.BYTES), value);
            return value;
        }
        return memory.get(JAVA_INT_UNALIGNED, take(Integer.BYTES));
    }

    long int64(long value) {
        if (writes) {
            memory.set(JAVA_LONG_UNALIGNED, take(Long.BYTES), value);
            return value;
        }
        return memory.get(JAVA_LONG_UNALIGNED, take(Long.BYTES));
    }

    /** A length or an offset, in 64 bits. */
    long size(long value) {
        long size = int64(value);
        if (size < 0) {
            throw new MalformedPacket("it has a size of " + Long.toUnsignedString(size));
        }
        return size;
    }

    /** Writes zeros, or skips what is there. */
    void pad(long count) {
        for (long start = take(count); writes && start < at; start++) {
            memory.set(JAVA_BYTE, start, (byte) 0);
        }
    }
}
