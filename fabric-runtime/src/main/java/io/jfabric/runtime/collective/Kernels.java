package io.jfabric.runtime.collective;

import io.jfabric.Datatype;
import io.jfabric.runtime.Bfloat16;
import io.jfabric.runtime.Reduction;

/**
 * The loops that combine array {@code b} into array {@code a}. Each must stand alone to be vectorized. Integers are
 * compared with {@code flip} applied, which is the sign bit if they are unsigned. The loop of an average is its last step, the division.
 */
final class Kernels {
    private Kernels() {}

    static void apply(Reduction reduction, double[] a, double[] b, int count) {
        switch (reduction) {
            case SUM -> {
                for (int i = 0; i < count; i++) {
                    a[i] += b[i];
                }
            }
            case PRODUCT -> {
                for (int i = 0; i < count; i++) {
                    a[i] *= b[i];
                }
            }
            case MIN -> {
                for (int i = 0; i < count; i++) {
                    a[i] = Math.min(a[i], b[i]);
                }
            }
            case MAX -> {
                for (int i = 0; i < count; i++) {
                    a[i] = Math.max(a[i], b[i]);
                }
            }
            case AVERAGE -> {
                for (int i = 0; i < count; i++) {
                    a[i] /= b[i];
                }
            }
            default -> throw new AssertionError(reduction);
        }
    }

    static void apply(Reduction reduction, float[] a, float[] b, int count) {
        switch (reduction) {
            case SUM -> {
                for (int i = 0; i < count; i++) {
                    a[i] += b[i];
                }
            }
            case PRODUCT -> {
                for (int i = 0; i < count; i++) {
                    a[i] *= b[i];
                }
            }
            case MIN -> {
                for (int i = 0; i < count; i++) {
                    a[i] = Math.min(a[i], b[i]);
                }
            }
            case MAX -> {
                for (int i = 0; i < count; i++) {
                    a[i] = Math.max(a[i], b[i]);
                }
            }
            case AVERAGE -> {
                for (int i = 0; i < count; i++) {
                    a[i] /= b[i];
                }
            }
            default -> throw new AssertionError(reduction);
        }
    }

    static void apply(Reduction reduction, long[] a, long[] b, int count, long flip) {
        switch (reduction) {
            case SUM -> {
                for (int i = 0; i < count; i++) {
                    a[i] += b[i];
                }
            }
            case PRODUCT -> {
                for (int i = 0; i < count; i++) {
                    a[i] *= b[i];
                }
            }
            case MIN -> {
                for (int i = 0; i < count; i++) {
                    a[i] = Math.min(a[i] ^ flip, b[i] ^ flip) ^ flip;
                }
            }
            case MAX -> {
                for (int i = 0; i < count; i++) {
                    a[i] = Math.max(a[i] ^ flip, b[i] ^ flip) ^ flip;
                }
            }
            case BITWISE_AND -> {
                for (int i = 0; i < count; i++) {
                    a[i] &= b[i];
                }
            }
            case BITWISE_OR -> {
                for (int i = 0; i < count; i++) {
                    a[i] |= b[i];
                }
            }
            case BITWISE_XOR -> {
                for (int i = 0; i < count; i++) {
                    a[i] ^= b[i];
                }
            }
            case AVERAGE -> throw new AssertionError(reduction);
        }
    }

    static void apply(Reduction reduction, int[] a, int[] b, int count, int flip) {
        switch (reduction) {
            case SUM -> {
                for (int i = 0; i < count; i++) {
                    a[i] += b[i];
                }
            }
            case PRODUCT -> {
                for (int i = 0; i < count; i++) {
                    a[i] *= b[i];
                }
            }
            case MIN -> {
                for (int i = 0; i < count; i++) {
                    a[i] = Math.min(a[i] ^ flip, b[i] ^ flip) ^ flip;
                }
            }
            case MAX -> {
                for (int i = 0; i < count; i++) {
                    a[i] = Math.max(a[i] ^ flip, b[i] ^ flip) ^ flip;
                }
            }
            case BITWISE_AND -> {
                for (int i = 0; i < count; i++) {
                    a[i] &= b[i];
                }
            }
            case BITWISE_OR -> {
                for (int i = 0; i < count; i++) {
                    a[i] |= b[i];
                }
            }
            case BITWISE_XOR -> {
                for (int i = 0; i < count; i++) {
                    a[i] ^= b[i];
                }
            }
            case AVERAGE -> throw new AssertionError(reduction);
        }
    }

    static void widen(Datatype type, short[] halves, float[] floats, int count) {
        if (type == Datatype.FLOAT16) {
            for (int i = 0; i < count; i++) {
                floats[i] = Float.float16ToFloat(halves[i]);
            }
        } else {
            for (int i = 0; i < count; i++) {
                floats[i] = Bfloat16.toFloat(halves[i]);
            }
        }
    }

    static void narrow(Datatype type, float[] floats, short[] halves, int count) {
        if (type == Datatype.FLOAT16) {
            for (int i = 0; i < count; i++) {
                halves[i] = Float.floatToFloat16(floats[i]);
            }
        } else {
            for (int i = 0; i < count; i++) {
                halves[i] = Bfloat16.fromFloat(floats[i]);
            }
        }
    }
}
