package io.jfabric.runtime;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jfabric.Datatype;
import java.lang.foreign.MemorySegment;
import java.util.EnumSet;
import java.util.Set;

/** The minimum and the maximum of pairs of a value and its location. */
final class Locations {
    static final Set<Datatype> TYPES = EnumSet.of(Datatype.INT32, Datatype.INT64, Datatype.FLOAT, Datatype.DOUBLE);

    private Locations() {}

    /** Returns what keeps the greater value for a sign of 1, and the lesser for -1. A NaN beats any number. */
    static Reducer.Merge keeping(int sign) {
        return (type, earlier, later, count) -> {
            for (long i = 0; i < count; i += 2) {
                int byNaN = Boolean.compare(isNaN(type, later, i), isNaN(type, earlier, i));
                int order = byNaN != 0 ? byNaN : sign * compare(type, later, earlier, i);
                if (order > 0 || (order == 0 && compare(type, later, earlier, i + 1) < 0)) {
                    MemorySegment.copy(later, i * type.byteSize(), earlier, i * type.byteSize(), 2L * type.byteSize());
                }
            }
        };
    }

    private static boolean isNaN(Datatype type, MemorySegment values, long index) {
        return type == Datatype.FLOAT
                ? Float.isNaN(values.getAtIndex(JAVA_FLOAT, index))
                : type == Datatype.DOUBLE && Double.isNaN(values.getAtIndex(JAVA_DOUBLE, index));
    }

    private static int compare(Datatype type, MemorySegment a, MemorySegment b, long index) {
        return switch (type) {
            case INT32 -> Integer.compare(a.getAtIndex(JAVA_INT, index), b.getAtIndex(JAVA_INT, index));
            case INT64 -> Long.compare(a.getAtIndex(JAVA_LONG, index), b.getAtIndex(JAVA_LONG, index));
            case FLOAT -> Float.compare(a.getAtIndex(JAVA_FLOAT, index), b.getAtIndex(JAVA_FLOAT, index));
            default -> Double.compare(a.getAtIndex(JAVA_DOUBLE, index), b.getAtIndex(JAVA_DOUBLE, index));
        };
    }
}
