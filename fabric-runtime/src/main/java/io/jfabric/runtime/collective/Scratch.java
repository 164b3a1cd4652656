package io.jfabric.runtime.collective;

import io.jfabric.Domain;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import org.jspecify.annotations.Nullable;

/** A buffer that grows on demand. It is the domain's memory, so that partners read it with one copy. */
final class Scratch {
    private static final long LEAST = 64 << 10;

    private final Domain domain;
    private @Nullable MemoryRegion region;

    Scratch(Domain domain) {
        this.domain = domain;
    }

    /** Returns at least so many bytes. What an earlier call has returned may be closed. */
    Memory atLeast(long byteSize) {
        if (region == null || region.byteSize() < byteSize) {
            MemoryRegion larger = domain.allocate(Math.max(LEAST, Long.highestOneBit(2 * byteSize - 1)));
            if (region != null) {
                region.close();
            }
            region = larger;
        }
        return region;
    }
}
