package io.jfabric.core.atomic;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import io.jfabric.AtomicOperator;
import io.jfabric.Datatype;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/** Reads, writes and atomically updates elements of any type. Both processors are little-endian. */
public final class Elements {
    private static final VarHandle LONG = JAVA_LONG.varHandle().withInvokeExactBehavior();
    private static final VarHandle INT = JAVA_INT.varHandle().withInvokeExactBehavior();

    private Elements() {}

    /** Reads an element, which need not be aligned. */
    public static long get(MemorySegment memory, long offset, Datatype type) {
        return switch (type.byteSize()) {
            case 1 -> memory.get(JAVA_BYTE, offset);
            case 2 -> memory.get(JAVA_SHORT_UNALIGNED, offset);
            case 4 -> memory.get(JAVA_INT_UNALIGNED, offset);
            default -> memory.get(JAVA_LONG_UNALIGNED, offset);
        };
    }

    /** Writes an element, which need not be aligned. */
    public static void set(MemorySegment memory, long offset, Datatype type, long value) {
        set(memory, offset, type.byteSize(), value);
    }

    /** Writes an element of some size. */
    public static void set(MemorySegment memory, long offset, int byteSize, long value) {
        switch (byteSize) {
            case 1 -> memory.set(JAVA_BYTE, offset, (byte) value);
            case 2 -> memory.set(JAVA_SHORT_UNALIGNED, offset, (short) value);
            case 4 -> memory.set(JAVA_INT_UNALIGNED, offset, (int) value);
            default -> memory.set(JAVA_LONG_UNALIGNED, offset, value);
        }
    }

    /** Tells whether {@link #update} can reach an aligned element: a narrow one needs all of its enclosing word. */
    public static boolean isReachable(MemorySegment words, long offset) {
        long word = offset - ((words.address() + offset) & (Integer.BYTES - 1));
        return word >= 0 && word + Integer.BYTES <= words.byteSize();
    }

    /** Updates an aligned element of native memory with the processor's atomics, and returns what it was. */
    public static long update(
            MemorySegment words, long offset, Datatype type, AtomicOperator operator, long operand, long compare) {
        if (type.byteSize() != Long.BYTES) {
            return updateInWord(words, offset, type, operator, operand, compare);
        }
        if (operator == AtomicOperator.SUM && type != Datatype.DOUBLE) {
            return (long) LONG.getAndAdd(words, offset, operand);
        }
        return updateLong(words, offset, type, operator, operand, compare);
    }

    private static long updateLong(
            MemorySegment words, long offset, Datatype type, AtomicOperator operator, long operand, long compare) {
        while (true) {
            long old = (long) LONG.getVolatile(words, offset);
            long next = Arithmetic.apply(type, operator, old, operand, compare);
            if (next == old || (boolean) LONG.compareAndSet(words, offset, old, next)) {
                return old;
            }
        }
    }

    private static long updateInWord(
            MemorySegment words, long offset, Datatype type, AtomicOperator operator, long operand, long compare) {
        int within = (int) (words.address() + offset) & (Integer.BYTES - 1);
        int shift = Byte.SIZE * within;
        int mask = (-1 >>> (Integer.SIZE - Byte.SIZE * type.byteSize())) << shift;
        while (true) {
            int word = (int) INT.getVolatile(words, offset - within);
            int element = (int) Arithmetic.apply(type, operator, word >>> shift, operand, compare);
            int next = (word & ~mask) | ((element << shift) & mask);
            if (next == word || (boolean) INT.compareAndSet(words, offset - within, word, next)) {
                return Integer.toUnsignedLong(word >>> shift);
            }
        }
    }
}
