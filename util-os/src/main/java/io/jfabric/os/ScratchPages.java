package io.jfabric.os;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;

/**
 * Zeroed private pages for something that comes and goes, such as a connection. Closing a {@link Mapping} interrupts
 * every thread of the JVM. Closing these frees their memory, and leaves the addresses for the next pages of their size.
 * As with a {@link Window}, a late access therefore never meets the JVM's memory.
 */
public final class ScratchPages implements AutoCloseable {
    private static final int MADV_DONTNEED = 4;
    private static final Map<Long, Deque<MemorySegment>> VACANT = new HashMap<>();

    private final MemorySegment segment;
    private boolean closed;

    /** Takes pages, which need no memory until they are touched. */
    public ScratchPages(long byteSize) {
        MemorySegment vacant;
        synchronized (VACANT) {
            vacant = vacant(byteSize).pollLast();
        }
        segment = vacant == null ? map(byteSize) : vacant;
    }

    private static Deque<MemorySegment> vacant(long byteSize) {
        return VACANT.computeIfAbsent(byteSize, _ -> new ArrayDeque<>());
    }

    private static MemorySegment map(long byteSize) {
        return Window.MEMORY.asSlice(
                Syscall.MMAP.check(Mapping.map(0, byteSize, Mapping.MAP_PRIVATE | Mapping.MAP_ANONYMOUS, -1)),
                byteSize);
    }

    /** Returns the bytes. */
    public MemorySegment segment() {
        return segment;
    }

    /** Frees the memory. Closing again does nothing. */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        if (Syscall.MADVISE.call(segment.address(), segment.byteSize(), MADV_DONTNEED) < 0) {
            segment.fill((byte) 0); // the process has locked its memory
        }
        synchronized (VACANT) {
            vacant(segment.byteSize()).addLast(segment);
        }
    }
}
