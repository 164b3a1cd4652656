package io.jfabric.shm.receive;

import io.jfabric.os.ScratchPages;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Where an endpoint pulls the bytes for an array, which the kernel cannot write to since the collector may move it. */
final class BounceBuffer {
    /** Long enough to spread a system call's cost, and short enough to stay in the core's own cache. */
    static final int SIZE = 256 << 10;

    private @Nullable ScratchPages pages;

    MemorySegment bytes() {
        if (pages == null) {
            pages = new ScratchPages(SIZE);
        }
        return pages.segment();
    }

    void close() {
        if (pages != null) {
            pages.close();
        }
    }
}
