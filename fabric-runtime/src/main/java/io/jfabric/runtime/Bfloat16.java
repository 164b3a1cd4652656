package io.jfabric.runtime;

import io.jfabric.Datatype;

/**
 * Converts to and from the elements of {@link Datatype#BFLOAT16}, as {@link Float#floatToFloat16} does for half precision.
 *
 * {@snippet :
 * short[] gradients = {Bfloat16.fromFloat(0.25f)};
 * world.allreduce(Values.of(Memory.wrap(gradients), Datatype.BFLOAT16), Reduction.AVERAGE);
 * float average = Bfloat16.toFloat(gradients[0]);
 * }
 */
public final class Bfloat16 {
    private Bfloat16() {}

    /** Returns the nearest bfloat16, and of two the even one. */
    public static short fromFloat(float value) {
        int bits = Float.floatToIntBits(value); // whose one NaN has no bits that could carry
        return (short) ((bits + 0x7fff + ((bits >>> Short.SIZE) & 1)) >>> Short.SIZE);
    }

    /** Returns the value of a bfloat16. */
    public static float toFloat(short bits) {
        return Float.intBitsToFloat(bits << Short.SIZE);
    }
}
