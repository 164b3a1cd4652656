package io.jfabric.runtime;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.jfabric.Memory;
import io.jfabric.hmem.Hmem;
import java.lang.foreign.MemorySegment;

/** Copies blocks that lie at regular distances. Packing and unpacking have a loop each, so that each sees few kinds of memory. */
final class Strides {
    /** The most blocks that one loop takes. The compiler removes the bounds checks only of a loop that counts in an {@code int}. */
    private static final int RUN = 1 << 20;

    private Strides() {}

    /** Copies blocks of some length between memory in which they have a stride and memory in which they are packed. */
    static void copy(
            Memory spread, long offset, long stride, Memory packed, long at, long length, long blocks, boolean packs) {
        boolean areWords = (length == Long.BYTES || length == Integer.BYTES) && isPlain(spread) && isPlain(packed);
        for (long done = 0; done < blocks; done += areWords ? RUN : 1) {
            long there = offset + done * stride;
            long here = at + done * length;
            int count = (int) Math.min(RUN, blocks - done);
            if (areWords && packs) {
                pack(spread.segment(), there, stride, packed.segment(), here, length, count);
            } else if (areWords) {
                unpack(spread.segment(), there, stride, packed.segment(), here, length, count);
            } else if (packs) {
                Hmem.copy(spread, there, packed, here, length);
            } else {
                Hmem.copy(packed, here, spread, there, length);
            }
        }
    }

    /** Any other memory is left to {@link Hmem#copy}, which knows how it fails. */
    private static boolean isPlain(Memory memory) {
        return memory.isAlive() && !memory.isDevice() && !memory.segment().isMapped();
    }

    private static void pack(
            MemorySegment spread, long offset, long stride, MemorySegment packed, long at, long length, int count) {
        if (length == Long.BYTES) {
            for (int i = 0; i < count; i++) {
                packed.set(
                        JAVA_LONG_UNALIGNED,
                        at + (long) i * Long.BYTES,
                        spread.get(JAVA_LONG_UNALIGNED, offset + i * stride));
            }
        } else {
            for (int i = 0; i < count; i++) {
                packed.set(
                        JAVA_INT_UNALIGNED,
                        at + (long) i * Integer.BYTES,
                        spread.get(JAVA_INT_UNALIGNED, offset + i * stride));
            }
        }
    }

    private static void unpack(
            MemorySegment spread, long offset, long stride, MemorySegment packed, long at, long length, int count) {
        if (length == Long.BYTES) {
            for (int i = 0; i < count; i++) {
                spread.set(
                        JAVA_LONG_UNALIGNED,
                        offset + i * stride,
                        packed.get(JAVA_LONG_UNALIGNED, at + (long) i * Long.BYTES));
            }
        } else {
            for (int i = 0; i < count; i++) {
                spread.set(
                        JAVA_INT_UNALIGNED,
                        offset + i * stride,
                        packed.get(JAVA_INT_UNALIGNED, at + (long) i * Integer.BYTES));
            }
        }
    }
}
