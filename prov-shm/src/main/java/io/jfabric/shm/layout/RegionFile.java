package io.jfabric.shm.layout;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jfabric.os.Linux;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * The memory file behind a region from {@code Domain.allocate}: a page whose first word the owner sets when it closes
 * the region, and then the user's bytes, up to a whole word.
 */
public final class RegionFile {
    /** More than any machine can map, and small enough that adding the header cannot overflow. */
    public static final long MAX_REGION = 1L << 56;

    private static final VarHandle WORD = JAVA_LONG.varHandle().withInvokeExactBehavior();

    private RegionFile() {}

    /** Returns where the user's bytes start. */
    public static long dataOffset() {
        return Linux.pageSize();
    }

    /** Returns the length of a region's file. */
    public static long size(long regionSize) {
        return dataOffset() + ((regionSize + Long.BYTES - 1) & -Long.BYTES);
    }

    /** Owner: marks the region closed. Peers read the word behind an acquire. */
    public static void revoke(MemorySegment file) {
        WORD.setVolatile(file, 0L, 1L);
    }
}
