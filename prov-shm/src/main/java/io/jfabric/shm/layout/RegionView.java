package io.jfabric.shm.layout;

import io.jfabric.RemoteRegion;
import io.jfabric.core.MappedRegion;
import io.jfabric.core.Meter;
import io.jfabric.os.Window;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * A peer's {@link RegionFile}, mapped in a {@link Window}. The peer sets one word before its endpoint closes, and another
 * before it frees the region. A late store then only hits pages that nobody else has.
 */
public final class RegionView extends MappedRegion {
    private final long closedWord;
    private final long revokedWord;

    /** Describes the file at an address, which came through a link with some closed word. */
    public RegionView(long file, RemoteRegion terms, long closedWord, Meter meter) {
        super(file + RegionFile.dataOffset(), terms, meter);
        this.closedWord = closedWord;
        revokedWord = file;
    }

    @Override
    public MemorySegment segment() {
        return Window.MEMORY;
    }

    @Override
    public boolean isOwnerOpen() {
        return Window.getAcquire(closedWord) == 0;
    }

    @Override
    public boolean isRevoked() {
        VarHandle.acquireFence();
        return Window.get(revokedWord) != 0;
    }
}
