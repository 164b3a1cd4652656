package io.jfabric.fabtests.measure;

import io.jfabric.Domain;
import io.jfabric.Memory;
import io.jfabric.fabtests.control.TestFailure;
import java.lang.foreign.Arena;

/** Where a test's buffers are. */
public enum MemoryKind {
    /** An ordinary native segment. */
    NATIVE,
    /** An array. */
    HEAP,
    /** A region from {@link Domain#allocate}. */
    SHARED;

    private static final int PAGE = 4096;
    private static final long MAX_ARRAY = Integer.MAX_VALUE - 8;

    Memory allocate(long byteSize, Domain domain, Arena arena) {
        return switch (this) {
            case NATIVE -> Memory.wrap(arena.allocate(byteSize, PAGE));
            case SHARED -> domain.allocate(byteSize);
            case HEAP -> {
                long words = Math.ceilDiv(byteSize, Long.BYTES);
                if (words > MAX_ARRAY) {
                    throw new TestFailure("no array holds " + byteSize + " bytes; use --memory native");
                }
                yield Memory.wrap(new long[(int) words]);
            }
        };
    }
}
