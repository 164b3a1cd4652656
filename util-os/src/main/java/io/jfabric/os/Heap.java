package io.jfabric.os;

import org.jspecify.annotations.Nullable;

/** A look at the heap, before a step that could not be repeated if it ran out of memory half way. */
public final class Heap {
    private static final int ROOM = 16 << 10;

    @SuppressWarnings("unused") // so that the compiler does not remove the allocation
    private static volatile byte @Nullable [] trial;

    private Heap() {}

    /** Throws an {@link OutOfMemoryError} unless there is room for some small objects. */
    public static void checkRoom() {
        trial = new byte[ROOM];
        trial = null;
    }
}
