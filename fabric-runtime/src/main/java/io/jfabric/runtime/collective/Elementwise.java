package io.jfabric.runtime.collective;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jfabric.Datatype;
import io.jfabric.runtime.Reducer;
import java.lang.foreign.MemorySegment;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.LongBinaryOperator;

/** An application's function of two numbers. The {@link Combiner} applies it to arrays, in loops that can be vectorized. */
public sealed interface Elementwise extends Reducer.Merge {
    /** A function of two {@code double}s. */
    record OfDoubles(DoubleBinaryOperator function) implements Elementwise {
        @Override
        public void merge(Datatype type, MemorySegment earlier, MemorySegment later, long count) {
            for (long i = 0; i < count; i++) {
                earlier.setAtIndex(
                        JAVA_DOUBLE,
                        i,
                        function.applyAsDouble(earlier.getAtIndex(JAVA_DOUBLE, i), later.getAtIndex(JAVA_DOUBLE, i)));
            }
        }

        void apply(double[] earlier, double[] later, int count) {
            for (int i = 0; i < count; i++) {
                earlier[i] = function.applyAsDouble(earlier[i], later[i]);
            }
        }
    }

    /** A function of two {@code long}s. */
    record OfLongs(LongBinaryOperator function) implements Elementwise {
        @Override
        public void merge(Datatype type, MemorySegment earlier, MemorySegment later, long count) {
            for (long i = 0; i < count; i++) {
                earlier.setAtIndex(
                        JAVA_LONG,
                        i,
                        function.applyAsLong(earlier.getAtIndex(JAVA_LONG, i), later.getAtIndex(JAVA_LONG, i)));
            }
        }

        void apply(long[] earlier, long[] later, int count) {
            for (int i = 0; i < count; i++) {
                earlier[i] = function.applyAsLong(earlier[i], later[i]);
            }
        }
    }

    /** A function of two {@code int}s. */
    record OfInts(IntBinaryOperator function) implements Elementwise {
        @Override
        public void merge(Datatype type, MemorySegment earlier, MemorySegment later, long count) {
            for (long i = 0; i < count; i++) {
                earlier.setAtIndex(
                        JAVA_INT,
                        i,
                        function.applyAsInt(earlier.getAtIndex(JAVA_INT, i), later.getAtIndex(JAVA_INT, i)));
            }
        }

        void apply(int[] earlier, int[] later, int count) {
            for (int i = 0; i < count; i++) {
                earlier[i] = function.applyAsInt(earlier[i], later[i]);
            }
        }
    }
}
