package io.jfabric.runtime;

import io.jfabric.Datatype;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** The collectives' arithmetic, one element at a time. */
final class Reference {
    private Reference() {}

    static boolean isFloat(Datatype type) {
        return type == Datatype.FLOAT || type == Datatype.DOUBLE;
    }

    /** Floating-point values are small and whole, so that the order of a reduction cannot matter. */
    static byte[] random(long seed, Datatype type, int count) {
        SplittableRandom random = new SplittableRandom(seed);
        byte[] bytes = new byte[count * type.byteSize()];
        random.nextBytes(bytes);
        for (int i = 0; i < count && isFloat(type); i++) {
            setFloat(bytes, type, i, random.nextInt(1, 3) * (random.nextBoolean() ? 1 : -1));
        }
        return bytes;
    }

    static byte[] reduce(List<byte[]> all, Datatype type, Reduction reduction) {
        byte[] sum = all.getFirst().clone();
        for (byte[] next : all.subList(1, all.size())) {
            for (int i = 0; i < sum.length / type.byteSize(); i++) {
                if (isFloat(type)) {
                    setFloat(sum, type, i, apply(reduction, getFloat(sum, type, i), getFloat(next, type, i)));
                } else {
                    long value = apply(reduction, type, get(sum, type, i), get(next, type, i));
                    for (int at = 0; at < type.byteSize(); at++) {
                        sum[i * type.byteSize() + at] = (byte) (value >> (8 * at));
                    }
                }
            }
        }
        return sum;
    }

    private static double apply(Reduction reduction, double a, double b) {
        return switch (reduction) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            default -> Math.max(a, b);
        };
    }

    private static long apply(Reduction reduction, Datatype type, long a, long b) {
        int shift = 64 - 8 * type.byteSize();
        boolean less = type.name().startsWith("U") ? Long.compareUnsigned(a, b) < 0 : a << shift < b << shift;
        return switch (reduction) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> less ? a : b;
            case MAX -> less ? b : a;
            case BITWISE_AND -> a & b;
            case BITWISE_OR -> a | b;
            case BITWISE_XOR -> a ^ b;
            case AVERAGE -> throw new AssertionError(reduction);
        };
    }

    private static long get(byte[] bytes, Datatype type, int index) {
        long value = 0;
        for (int at = 0; at < type.byteSize(); at++) {
            value |= (bytes[index * type.byteSize() + at] & 0xffL) << (8 * at);
        }
        return value;
    }

    private static double getFloat(byte[] bytes, Datatype type, int index) {
        long bits = get(bytes, type, index);
        return type == Datatype.FLOAT ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
    }

    private static void setFloat(byte[] bytes, Datatype type, int index, double value) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        var _ = type == Datatype.FLOAT ? buffer.putFloat(4 * index, (float) value) : buffer.putDouble(8 * index, value);
    }

    static byte[] join(List<byte[]> parts) {
        ByteArrayOutputStream whole = new ByteArrayOutputStream();
        parts.forEach(whole::writeBytes);
        return whole.toByteArray();
    }

    static byte[] block(byte[] whole, int index, int of) {
        return Arrays.copyOfRange(whole, index * (whole.length / of), (index + 1) * (whole.length / of));
    }
}
