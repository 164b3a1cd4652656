package io.jfabric;

import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Memory that a domain has {@linkplain Domain#register registered} or {@linkplain Domain#allocate allocated}
 * ({@code fid_mr}). A region can be used wherever {@link Memory} can. Another domain treats it as ordinary memory.
 */
public abstract non-sealed class MemoryRegion extends Memory implements AutoCloseable {
    private final AtomicBoolean closing = new AtomicBoolean();

    /** Makes a region over the same bytes as {@code memory}. This is for providers. */
    protected MemoryRegion(Memory memory) {
        super(memory);
    }

    /** Returns the hint that decided where this region is, or nothing if it is ordinary memory. */
    public Optional<AllocationHint> appliedHint() {
        return Optional.empty();
    }

    /**
     * Ends the registration, and frees the memory if the domain allocated it. Operations that still need the region
     * fail. Closing again does nothing.
     */
    @Override
    public final void close() {
        if (closing.compareAndSet(false, true)) {
            closed = true;
            release();
        }
    }

    /** Frees the provider's resources for this region. It is called once, after {@link #isAlive()} has become false. */
    protected abstract void release();
}
