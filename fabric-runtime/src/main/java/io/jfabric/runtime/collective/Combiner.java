package io.jfabric.runtime.collective;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import io.jfabric.Datatype;
import io.jfabric.Memory;
import io.jfabric.hmem.Hmem;
import io.jfabric.runtime.Reduction;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Combines two runs of elements. Most pass through small arrays of their own type, for which the compiler makes vector
 * instructions whatever kinds of memory a program has used.
 */
final class Combiner {
    private static final int CHUNK = 4096;

    /** Up to here, bulk copies take longer than the numbers do one by one. */
    private static final int FEW_BYTES = 64;

    /** A device's copy costs microseconds however short it is. */
    static final int DEVICE_CHUNK = 512 << 10;

    private final double[][] doubles = new double[2][CHUNK / Double.BYTES];
    private final float[][] floats = new float[2][CHUNK / Float.BYTES];
    private final long[][] longs = new long[2][CHUNK / Long.BYTES];
    private final int[][] ints = new int[2][CHUNK / Integer.BYTES];
    private final short[] halves = new short[CHUNK / Float.BYTES];
    private @Nullable Memory stage;
    private Datatype type = Datatype.DOUBLE;
    private Reduction reduction = Reduction.SUM;
    private @Nullable Elementwise function;
    private boolean swaps;

    /** What {@link Reduction#AVERAGE} divides by. */
    private int divisor;

    /** Divides floating-point elements in place. */
    void divide(Datatype elements, Memory memory, long offset, long length, int by) {
        choose(elements, Reduction.AVERAGE);
        divisor = by;
        combine(memory, offset, Memory.NONE, memory, offset, length);
    }

    void choose(Datatype newType, Reduction newReduction) {
        if (type != newType || reduction != newReduction || function != null) {
            type = newType;
            reduction = newReduction;
            function = null;
        }
    }

    /** Chooses a function of the application's, which need not commute. */
    void choose(Datatype newType, Elementwise newFunction, boolean oursFirst) {
        type = newType;
        reduction = Reduction.PRODUCT; // any that has no path of its own
        function = newFunction;
        swaps = !oursFirst;
    }

    /** Combines {@code ours} with the start of {@code theirs}, which is host memory. The target may be either. */
    void combine(Memory ours, long from, Memory theirs, Memory target, long to, long length) {
        if (!ours.isDevice() && !target.isDevice()) {
            combine(ours.segment(), from, theirs.segment(), 0, target.segment(), to, length);
            return;
        }
        if (stage == null) {
            stage = Memory.wrap(Arena.ofAuto().allocate(DEVICE_CHUNK, Long.BYTES));
        }
        for (long done = 0; done < length; done += DEVICE_CHUNK) {
            long run = Math.min(DEVICE_CHUNK, length - done);
            Hmem.copy(ours, from + done, stage, 0, run);
            combine(stage.segment(), 0, theirs.segment(), done, stage.segment(), 0, run);
            Hmem.copy(stage, 0, target, to + done, run);
        }
    }

    private void combine(
            MemorySegment a, long aAt, MemorySegment b, long bAt, MemorySegment target, long to, long length) {
        if (function != null && swaps) {
            combineInArrays(b, bAt, a, aAt, target, to, length);
        } else if (function == null
                && length <= FEW_BYTES
                && reduction != Reduction.AVERAGE
                && (type == Datatype.DOUBLE || type == Datatype.INT64)) {
            for (int at = 0; at < length; at += Long.BYTES) {
                combineOne(a, aAt + at, b, bAt + at, target, to + at);
            }
        } else if (type == Datatype.DOUBLE
                && reduction == Reduction.SUM
                && length >= CHUNK
                && a.isNative()
                && b.isNative()
                && target.isNative()) {
            sum(a, aAt, b, bAt, target, to, Math.toIntExact(length / Double.BYTES));
        } else {
            combineInArrays(a, aAt, b, bAt, target, to, length);
        }
    }

    /** Combines one number of eight bytes. */
    private void combineOne(MemorySegment a, long aAt, MemorySegment b, long bAt, MemorySegment target, long to) {
        if (type == Datatype.DOUBLE && reduction == Reduction.SUM) {
            target.set(
                    JAVA_DOUBLE_UNALIGNED, to, a.get(JAVA_DOUBLE_UNALIGNED, aAt) + b.get(JAVA_DOUBLE_UNALIGNED, bAt));
        } else if (type == Datatype.DOUBLE) {
            doubles[0][0] = a.get(JAVA_DOUBLE_UNALIGNED, aAt);
            doubles[1][0] = b.get(JAVA_DOUBLE_UNALIGNED, bAt);
            Kernels.apply(reduction, doubles[0], doubles[1], 1);
            target.set(JAVA_DOUBLE_UNALIGNED, to, doubles[0][0]);
        } else {
            longs[0][0] = a.get(JAVA_LONG_UNALIGNED, aAt);
            longs[1][0] = b.get(JAVA_LONG_UNALIGNED, bAt);
            Kernels.apply(reduction, longs[0], longs[1], 1, 0);
            target.set(JAVA_LONG_UNALIGNED, to, longs[0][0]);
        }
    }

    /** One pass over native memory beats three copies and vector instructions, as long as this loop sees no other kind. */
    private static void sum(
            MemorySegment a, long aAt, MemorySegment b, long bAt, MemorySegment target, long to, int count) {
        for (int i = 0; i < count; i++) {
            long at = (long) i * Double.BYTES;
            target.set(
                    JAVA_DOUBLE_UNALIGNED,
                    to + at,
                    a.get(JAVA_DOUBLE_UNALIGNED, aAt + at) + b.get(JAVA_DOUBLE_UNALIGNED, bAt + at));
        }
    }

    private void combineInArrays(
            MemorySegment a, long aAt, MemorySegment b, long bAt, MemorySegment target, long to, long length) {
        int size = type.byteSize();
        int most = CHUNK / Math.max(size, Integer.BYTES);
        for (long done = 0; done < length; done += (long) most * size) {
            int count = (int) Math.min(most, (length - done) / size);
            load(a, aAt + done, 0, count);
            if (reduction == Reduction.AVERAGE) {
                Arrays.fill(doubles[1], divisor);
                Arrays.fill(floats[1], divisor);
            } else {
                load(b, bAt + done, 1, count);
            }
            if (function == null) {
                reduce(count);
            } else if (function instanceof Elementwise.OfDoubles own) {
                own.apply(doubles[0], doubles[1], count);
            } else if (function instanceof Elementwise.OfLongs own) {
                own.apply(longs[0], longs[1], count);
            } else {
                ((Elementwise.OfInts) function).apply(ints[0], ints[1], count);
            }
            store(target, to + done, count);
        }
    }

    private void reduce(int count) {
        switch (type) {
            case DOUBLE -> Kernels.apply(reduction, doubles[0], doubles[1], count);
            case FLOAT, FLOAT16, BFLOAT16 -> Kernels.apply(reduction, floats[0], floats[1], count);
            case INT64, UINT64 ->
                Kernels.apply(reduction, longs[0], longs[1], count, type == Datatype.UINT64 ? Long.MIN_VALUE : 0);
            default ->
                Kernels.apply(reduction, ints[0], ints[1], count, type == Datatype.UINT32 ? Integer.MIN_VALUE : 0);
        }
    }

    private void load(MemorySegment source, long at, int side, int count) {
        switch (type) {
            case DOUBLE -> MemorySegment.copy(source, JAVA_DOUBLE_UNALIGNED, at, doubles[side], 0, count);
            case FLOAT -> MemorySegment.copy(source, JAVA_FLOAT_UNALIGNED, at, floats[side], 0, count);
            case INT64, UINT64 -> MemorySegment.copy(source, JAVA_LONG_UNALIGNED, at, longs[side], 0, count);
            case INT32, UINT32 -> MemorySegment.copy(source, JAVA_INT_UNALIGNED, at, ints[side], 0, count);
            case INT16, UINT16, INT8, UINT8 -> widen(source, at, ints[side], count);
            case FLOAT16, BFLOAT16 -> {
                MemorySegment.copy(source, JAVA_SHORT_UNALIGNED, at, halves, 0, count);
                Kernels.widen(type, halves, floats[side], count);
            }
        }
    }

    private void widen(MemorySegment source, long at, int[] target, int count) {
        int mask = type == Datatype.UINT8 ? 0xff : type == Datatype.UINT16 ? 0xffff : -1;
        for (int i = 0; i < count; i++) {
            target[i] = mask
                    & (type.byteSize() == 1
                            ? source.get(JAVA_BYTE, at + i)
                            : source.get(JAVA_SHORT_UNALIGNED, at + 2L * i));
        }
    }

    private void store(MemorySegment target, long at, int count) {
        switch (type) {
            case DOUBLE -> MemorySegment.copy(doubles[0], 0, target, JAVA_DOUBLE_UNALIGNED, at, count);
            case FLOAT -> MemorySegment.copy(floats[0], 0, target, JAVA_FLOAT_UNALIGNED, at, count);
            case INT64, UINT64 -> MemorySegment.copy(longs[0], 0, target, JAVA_LONG_UNALIGNED, at, count);
            case INT32, UINT32 -> MemorySegment.copy(ints[0], 0, target, JAVA_INT_UNALIGNED, at, count);
            case INT16, UINT16, INT8, UINT8 -> narrow(ints[0], target, at, count);
            case FLOAT16, BFLOAT16 -> {
                Kernels.narrow(type, floats[0], halves, count);
                MemorySegment.copy(halves, 0, target, JAVA_SHORT_UNALIGNED, at, count);
            }
        }
    }

    private void narrow(int[] source, MemorySegment target, long at, int count) {
        for (int i = 0; i < count; i++) {
            if (type.byteSize() == 1) {
                target.set(JAVA_BYTE, at + i, (byte) source[i]);
            } else {
                target.set(JAVA_SHORT_UNALIGNED, at + 2L * i, (short) source[i]);
            }
        }
    }
}
