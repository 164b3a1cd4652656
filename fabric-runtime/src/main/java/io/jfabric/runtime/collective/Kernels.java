package io.jfabric.runtime.collective;

import io.jfabric.runtime.Reduction;

/**
 * The loops that combine array {@code b} into array {@code a}. Each must stand alone to be vectorized. Integers are
 * compared with {@code flip} applied, which is the sign bit if they are unsigned.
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
        }
    }
}
