package io.jfabric.runtime;

import static java.util.Objects.requireNonNull;

import io.jfabric.Datatype;
import io.jfabric.runtime.collective.Elementwise;
import java.lang.foreign.MemorySegment;
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * How a {@link Communicator} combines the values of its ranks: a built-in {@link Reduction}, or a function of the
 * application's own ({@code MPI_Op_create}). A custom function must be associative. It need not be commutative, since
 * it is applied in the order of the ranks.
 */
public sealed interface Reducer permits Reduction, Reducer.Custom {
    /**
     * Finds the minimum and its location ({@code MPI_MINLOC}). The elements are read as pairs of a value and a
     * location. The pair with the least value is kept, and a tie goes to the least location. As in {@link Reduction#MIN},
     * a NaN is kept in place of any number. The elements must be
     * {@code int}s, {@code long}s, {@code float}s or {@code double}s.
     */
    Reducer MIN_WITH_LOCATION = new Custom(null, 2, Locations.keeping(-1));

    /**
     * Finds the maximum and its location ({@code MPI_MAXLOC}), with pairs and ties as in {@link #MIN_WITH_LOCATION}.
     */
    Reducer MAX_WITH_LOCATION = new Custom(null, 2, Locations.keeping(1));

    /**
     * A custom reduction function. It combines the partial result of lower ranks with that of the ranks that follow
     * them.
     */
    @FunctionalInterface
    interface Merge {
        /**
         * Combines the first {@code count} elements of both segments, and leaves the result in {@code earlier}. The
         * function must not keep either segment after it returns. It may be given the records in several runs.
         */
        void merge(Datatype type, MemorySegment earlier, MemorySegment later, long count);
    }

    /** A reducer that wraps a {@link Merge} function. Make one with {@link Reducer#of} or one of its variants. */
    final class Custom implements Reducer {
        private final @Nullable Datatype type;
        private final int width;
        private final Merge function;

        private Custom(@Nullable Datatype type, int width, Merge function) {
            this.type = type;
            this.width = width;
            this.function = function;
        }

        /** Tells whether the values have a datatype that this reducer supports, and form whole records. */
        public boolean accepts(Values values) {
            return values.count() % width == 0
                    && (type == null ? Locations.TYPES.contains(values.type()) : type == values.type());
        }

        /** Returns the number of elements in a record. */
        public int width() {
            return width;
        }

        /** Returns the function. */
        public Merge function() {
            return function;
        }

        @Override
        public String toString() {
            return "a reducer of " + (width == 1 ? "" : "groups of " + width + " ")
                    + (type == null ? Locations.TYPES : type) + " values";
        }
    }

    /**
     * Returns a reducer that combines records of {@code width} elements each, such as complex numbers or small
     * matrices.
     */
    static Reducer of(Datatype type, int width, Merge function) {
        if (width < 1) {
            throw new IllegalArgumentException("the width must be at least 1, not " + width);
        }
        return new Custom(requireNonNull(type), width, requireNonNull(function));
    }

    /** Returns a reducer that combines {@code double}s, element by element. */
    static Reducer ofDoubles(DoubleBinaryOperator function) {
        return of(Datatype.DOUBLE, 1, new Elementwise.OfDoubles(requireNonNull(function)));
    }

    /** Returns a reducer that combines {@code long}s, element by element. */
    static Reducer ofLongs(LongBinaryOperator function) {
        return of(Datatype.INT64, 1, new Elementwise.OfLongs(requireNonNull(function)));
    }

    /** Returns a reducer that combines {@code int}s, element by element. */
    static Reducer ofInts(IntBinaryOperator function) {
        return of(Datatype.INT32, 1, new Elementwise.OfInts(requireNonNull(function)));
    }
}
