package io.jfabric.os;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** The lifetimes of segments. */
public final class Scopes {
    private Scopes() {}

    /** Returns a segment that is as long as any, and whose arena has been closed. */
    @SuppressWarnings("restricted")
    public static MemorySegment closedSegment() {
        try (Arena arena = Arena.ofConfined()) {
            return Window.MEMORY.reinterpret(arena, null);
        }
    }
}
