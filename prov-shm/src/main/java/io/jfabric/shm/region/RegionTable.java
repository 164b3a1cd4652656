package io.jfabric.shm.region;

import io.jfabric.core.Region;
import io.jfabric.os.Descriptor;
import io.jfabric.os.Linux;
import io.jfabric.os.Mapping;
import io.jfabric.os.OsException;
import io.jfabric.os.SharedMemory;
import io.jfabric.shm.layout.RegionFile;
import io.jfabric.shm.layout.RendezvousPayload;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The open regions of one domain, by key. The socket loop's thread reads it. */
public final class RegionTable {

    private final Map<Long, SharedRegion> regions = new ConcurrentHashMap<>();

    /** Makes an empty table. */
    public RegionTable() {}

    /** Allocates a region, or throws an {@link OsException}. */
    public SharedRegion allocate(Region.Owner domain, long byteSize) {
        long fileSize = RegionFile.size(Math.min(byteSize, RegionFile.MAX_REGION));
        long key;
        do {
            key = Linux.randomLong();
        } while (key == RendezvousPayload.NO_REGION || regions.containsKey(key));
        Descriptor file = SharedMemory.create("jfabric-region", fileSize);
        try {
            // A memory file is charged page by page, so the kernel would grant one that it can never back. Private
            // pages it does weigh against what the machine has.
            Mapping.checkRoom(fileSize);
            SharedRegion region = new SharedRegion(domain, this, key, file, Mapping.shared(file, fileSize), byteSize);
            regions.put(key, region);
            return region;
        } catch (OsException e) {
            file.close();
            throw e;
        }
    }

    /** Returns the file of an open region, or {@code null}. */
    public @Nullable Descriptor fileOf(long key) {
        SharedRegion region = regions.get(key);
        return region == null ? null : region.file();
    }

    void remove(long key) {
        regions.remove(key);
    }
}
