package io.jfabric.os;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** The native memory that lets a system call on the data path allocate nothing. One thread at a time may use it. */
public final class CallScratch implements AutoCloseable {
    private static final int ARGUMENT_WORDS = 8;

    private final Arena arena;

    final MemorySegment state;
    final MemorySegment arguments;
    final MemorySegment word;
    final MemorySegment iovecs;

    /** Allocates the memory. */
    @SuppressWarnings("MustBeClosedChecker") // by close
    public CallScratch() {
        this(Arena.ofShared());
    }

    /** Takes the memory from an arena, which {@link #close} closes. */
    public CallScratch(Arena arena) {
        this.arena = arena;
        state = arena.allocate(Libc.CALL_STATE);
        arguments = arena.allocate(JAVA_LONG, ARGUMENT_WORDS);
        word = arena.allocate(JAVA_LONG);
        iovecs = arena.allocate(JAVA_LONG, 2L * Pieces.MAX);
    }

    @Override
    public void close() {
        arena.close();
    }
}
