package io.jfabric.os;

import org.jspecify.annotations.Nullable;

/** A look at the heap, before a step that could not be repeated if it ran out of memory half way. */
public final class Heap {
    private static final int ROOM = 16 << 10;
    private static final int ROOM_FOR_CLASSES = 1 << 20;

    @SuppressWarnings("unused") // so that the compiler does not remove the allocation
    private static volatile byte @Nullable [] trial;

    private static volatile boolean hasHadRoom;

    private Heap() {}

    /** Throws an {@link OutOfMemoryError} unless there is room for some small objects, and the first time for linking code too. */
    public static void checkRoom() {
        check(hasHadRoom ? ROOM : ROOM_FOR_CLASSES);
        hasHadRoom = true;
    }

    /** Does the same before the first use of a part of the JDK, whose classes would stay unusable if they ran out of heap. */
    public static void checkRoomForClasses() {
        check(ROOM_FOR_CLASSES);
    }

    private static void check(int byteCount) {
        trial = new byte[byteCount];
        trial = null;
    }
}
