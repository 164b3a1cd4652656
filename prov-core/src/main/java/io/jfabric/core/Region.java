package io.jfabric.core;

import io.jfabric.AllocationHint;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.RemoteRegion;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A region of one of our domains. A provider extends it for memory that it allocates or gives to a device. */
public class Region extends MemoryRegion {
    /** The {@link RemoteRegion#traits()} bit of a region that peers on its host may map. */
    public static final byte MAPPABLE = 1;

    /** The bit of a region in device memory. */
    public static final byte ON_DEVICE = 2;

    /** The bit of a region whose accesses its owner counts, and so must see. */
    public static final byte COUNTED = 4;

    /** The bit of a region that its owner's network card cannot reach. */
    public static final byte UNREGISTERED = 8;

    /** A domain, as its regions see it. */
    public interface Owner {
        /** Stops all use of a region by peers. */
        void regionClosing(Region region);
    }

    private final Owner owner;
    private final @Nullable MemorySegment words;
    private @Nullable AllocationHint appliedHint;

    /** Makes a region, which the domain adopts. */
    public Region(Owner owner, Memory memory) {
        this(owner, memory, memory instanceof Region same ? same.words : memory.isNative() ? memory.segment() : null);
    }

    /** Makes a region whose memory is the start of {@code words}, which goes on to the end of an aligned word. */
    protected Region(Owner owner, Memory memory, @Nullable MemorySegment words) {
        super(memory);
        this.owner = owner;
        this.words = words;
    }

    /** Returns the segment in which the processor's atomics can reach this region, if they can. */
    public final @Nullable MemorySegment words() {
        return words;
    }

    /** Returns the address of the first byte, or for an array its offset. */
    public final long baseAddress() {
        return isDevice() ? devicePointer() : segment().address();
    }

    /** Tells whether a domain made this region. */
    public final boolean belongsTo(Owner candidate) {
        return owner.equals(candidate);
    }

    /** Tells whether peers on this host can map this region. */
    public boolean isMappable() {
        return false;
    }

    @Override
    public final Optional<AllocationHint> appliedHint() {
        return Optional.ofNullable(appliedHint);
    }

    /** Records the hint that the allocation has met. */
    public final Region under(AllocationHint hint) {
        appliedHint = hint;
        return this;
    }

    @Override
    protected final void release() {
        owner.regionClosing(this);
        free();
    }

    /** Frees what the provider holds. By now no peer can succeed in reading it. */
    protected void free() {}
}
