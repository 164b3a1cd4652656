package io.jfabric.runtime.collective;

import io.jfabric.Datatype;
import io.jfabric.Domain;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import org.jspecify.annotations.Nullable;

/** A buffer that grows on demand. Partners read a domain's memory with one copy, but it takes a descriptor, so a request has the heap's. */
final class Scratch {
    private static final long LEAST = 64 << 10;

    private static final Memory EMPTY = Memory.wrap(new long[0]);

    private final @Nullable Domain domain;
    private Memory memory = EMPTY;

    private final Span span = new Span();

    Scratch(@Nullable Domain domain) {
        this.domain = domain;
    }

    Span of(long byteSize) {
        return span.set(atLeast(byteSize), 0, byteSize, Datatype.INT8);
    }

    Span like(Span other) {
        return span.set(atLeast(other.byteSize()), 0, other.count(), other.type());
    }

    /** Returns at least so many bytes. What an earlier call has returned may be closed, if it is a domain's. */
    Memory atLeast(long byteSize) {
        if (memory.byteSize() < byteSize) {
            Memory smaller = memory;
            memory = domain == null
                    ? Memory.wrap(new long[Math.toIntExact(Math.ceilDiv(byteSize, Long.BYTES))])
                    : domain.allocate(Math.max(LEAST, Long.highestOneBit(2 * byteSize - 1)));
            if (smaller instanceof MemoryRegion region) {
                region.close();
            }
        }
        return memory;
    }
}
