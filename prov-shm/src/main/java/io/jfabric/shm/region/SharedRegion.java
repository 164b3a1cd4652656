package io.jfabric.shm.region;

import io.jfabric.Memory;
import io.jfabric.core.Region;
import io.jfabric.os.Descriptor;
import io.jfabric.os.Mapping;
import io.jfabric.shm.layout.RegionFile;

/** An allocated region: a memory file of its own, which is never reused, under a random key. */
public final class SharedRegion extends Region {
    private final RegionTable table;
    private final long key;
    private final Mapping mapping;

    private final Descriptor file;

    SharedRegion(Region.Owner domain, RegionTable table, long key, Descriptor file, Mapping mapping, long byteSize) {
        super(
                domain,
                Memory.wrap(mapping.segment().asSlice(RegionFile.dataOffset(), byteSize)),
                mapping.segment().asSlice(RegionFile.dataOffset()));
        this.table = table;
        this.key = key;
        this.file = file;
        this.mapping = mapping;
    }

    /** Returns the key by which peers ask for this region. */
    public long key() {
        return key;
    }

    /** Returns the memory file. */
    public Descriptor file() {
        return file;
    }

    @Override
    public boolean isMappable() {
        return true;
    }

    /** Tells whether peers of an endpoint with this table can ask for the region. */
    public boolean isIn(RegionTable candidate) {
        return table == candidate;
    }

    @Override
    protected void free() {
        table.remove(key);
        file.close();
        RegionFile.revoke(mapping.segment());
        mapping.discardFrom(RegionFile.dataOffset()); // an idle peer's mapping must not keep the memory
        mapping.close();
    }
}
