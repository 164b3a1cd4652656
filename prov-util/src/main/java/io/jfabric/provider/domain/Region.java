package io.jfabric.provider.domain;

import io.jfabric.AllocationHint;
import io.jfabric.Domain;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A region of a {@link BaseDomain}. A provider extends it for memory that it allocates. */
public class Region extends MemoryRegion {
    private final BaseDomain domain;

    @Nullable
    AllocationHint appliedHint;

    /** Makes a region, which the domain adopts. */
    protected Region(BaseDomain domain, Memory memory) {
        super(memory);
        this.domain = domain;
    }

    /** Tells whether a domain made this region. */
    public final boolean belongsTo(Domain candidate) {
        return domain.equals(candidate);
    }

    @Override
    public final Optional<AllocationHint> appliedHint() {
        return Optional.ofNullable(appliedHint);
    }

    @Override
    protected final void release() {
        domain.regionClosing(this);
        free();
    }

    /** Frees the memory, if the provider owns it. By now no peer can succeed in reading it. */
    protected void free() {}
}
