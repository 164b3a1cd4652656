package io.jfabric.core;

import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.os.Window;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * A peer's region that is mapped in this process, so that accesses need no help from the peer. An access checks first
 * that the owner is open, and last that the region has not been revoked. A store that comes too late must do no harm.
 */
public abstract class MappedRegion {
    /** Where the first byte is in {@link #segment}. Its address is that of a page. */
    public final long start;

    /** What the owner has granted. */
    public final RemoteRegion terms;

    /** Where accesses are counted. */
    public final Meter meter;

    // The parts of that meter which are the owner's, once the endpoint has found the mapping.
    public Meter writes;
    public Meter reads;

    // The lengths that may be read and written, which are negative where nothing may.
    private final long readable;
    private final long writable;

    /** The caller's object that was last found to claim no more than the owner has granted. */
    private @Nullable RemoteRegion knownAs;

    /** Describes a mapping. */
    protected MappedRegion(long start, RemoteRegion terms, Meter meter) {
        this.start = start;
        this.terms = terms;
        this.meter = meter;
        writes = meter;
        reads = meter;
        readable = terms.allows(RemoteAccess.READ) ? terms.byteSize() : -1;
        writable = terms.allows(RemoteAccess.WRITE) ? terms.byteSize() : -1;
    }

    /** Tells whether the owner lets a range, whose length is not negative, be read. */
    public final boolean canRead(long byteOffset, long byteCount) {
        return byteOffset >= 0 && byteOffset <= readable - byteCount;
    }

    /** Tells whether the owner lets such a range be written. */
    public final boolean canWrite(long byteOffset, long byteCount) {
        return byteOffset >= 0 && byteOffset <= writable - byteCount;
    }

    /** Returns where a byte of the region is in {@link #segment}. */
    public final long offsetOf(long byteOffset) {
        return Window.bounded(start + byteOffset);
    }

    /** Returns native memory that holds the region, up to the end of an aligned word. */
    public abstract MemorySegment segment();

    /** Tells whether the owner's endpoint is still open. */
    public abstract boolean isOwnerOpen();

    /** Tells, after all earlier loads, whether the region has been closed, and so whether those may be wrong. */
    public abstract boolean isRevoked();

    /** Tells whether a caller's object is the one that was last {@linkplain #recognises recognised}. */
    @SuppressWarnings("ReferenceEquality") // a cache of the comparison
    public final boolean isKnownAs(RemoteRegion claimed) {
        return knownAs == claimed;
    }

    /** Tells whether a caller's object claims exactly what the owner has granted. */
    public final boolean recognises(RemoteRegion claimed) {
        if (!isKnownAs(claimed)
                && claimed.key() == terms.key()
                && claimed.owner().equals(terms.owner())
                && claimed.byteSize() == terms.byteSize()
                && claimed.baseAddress() == terms.baseAddress()
                && claimed.allows(RemoteAccess.READ) == terms.allows(RemoteAccess.READ)
                && claimed.allows(RemoteAccess.WRITE) == terms.allows(RemoteAccess.WRITE)) {
            knownAs = claimed;
        }
        return isKnownAs(claimed);
    }

    /** Makes the endpoint ask the route again before its next access. Call it before the mapping goes. */
    public final void forget() {
        knownAs = null;
    }
}
