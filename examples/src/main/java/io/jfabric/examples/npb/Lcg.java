package io.jfabric.examples.npb;

/** The benchmarks' random numbers: x becomes 5<sup>13</sup> x modulo 2<sup>46</sup>. */
final class Lcg {
    private static final long MULTIPLIER = 1_220_703_125;
    private static final long MASK = (1L << 46) - 1;

    private long state = 314_159_265;

    /** Starts after so many numbers of the sequence. */
    Lcg(long skipped) {
        for (long power = MULTIPLIER, rest = skipped; rest > 0; rest /= 2, power = power * power & MASK) {
            state = rest % 2 == 1 ? state * power & MASK : state;
        }
    }

    /** Returns the next number, which is between 0 and 1. */
    double next() {
        state = state * MULTIPLIER & MASK;
        return state * 0x1p-46;
    }
}
