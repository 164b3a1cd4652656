package io.jfabric.os;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** The native memory that lets a system call on the data path allocate nothing. One thread at a time may use it. */
public final class CallScratch implements AutoCloseable {
    private static final int ARGUMENT_WORDS = 12;

    private final Arena arena = Arena.ofShared();

    final MemorySegment state = arena.allocate(Libc.CALL_STATE);
    final MemorySegment arguments = arena.allocate(JAVA_LONG, ARGUMENT_WORDS);
    final MemorySegment word = arena.allocate(JAVA_LONG);

    /** Allocates the memory. */
    public CallScratch() {}

    @Override
    public void close() {
        arena.close();
    }
}
