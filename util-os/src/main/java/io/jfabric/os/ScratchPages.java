package io.jfabric.os;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;

/**
 * Zeroed private pages for something that comes and goes, such as a connection. Closing a {@link Mapping} interrupts
 * every thread of the JVM. Closing these only frees their memory, and the collector later unmaps the addresses.
 */
public final class ScratchPages implements AutoCloseable {
    private static final int MADV_DONTNEED = 4;

    private final MemorySegment segment;

    /** Maps pages, which take no memory until they are touched. */
    @SuppressWarnings("restricted")
    public ScratchPages(long byteSize) {
        long address = Syscall.MMAP.check(Mapping.map(0, byteSize, Mapping.MAP_PRIVATE | Mapping.MAP_ANONYMOUS, -1));
        segment = MemorySegment.ofAddress(address)
                .reinterpret(byteSize, Arena.ofAuto(), _ -> Syscall.MUNMAP.call(address, byteSize));
    }

    /** Returns the bytes. */
    public MemorySegment segment() {
        return segment;
    }

    /** Frees the memory. The bytes then read as zero. */
    @Override
    public void close() {
        try {
            Syscall.MADVISE.call(segment.address(), segment.byteSize(), MADV_DONTNEED);
        } finally {
            Reference.reachabilityFence(segment);
        }
    }
}
