package io.jfabric.shm.socket;

import io.jfabric.os.Mapping;
import io.jfabric.shm.layout.RegionFile;
import io.jfabric.shm.layout.RendezvousPayload;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The sender's regions that this side has mapped or asked for. Keys are never reused, so no entry can be stale. */
public final class MappedRegions {
    private static final int MAX_REGIONS = 256;

    private final Incoming connection;
    private long[] keys = {};
    private @Nullable Mapping[] files = {};
    private int nextVictim;

    /** Starts with none. */
    public MappedRegions(Incoming connection) {
        this.connection = connection;
    }

    /** Returns a region's file. If it is not mapped yet, this asks for it, so that a later message finds it. */
    public @Nullable MemorySegment find(long key) {
        int slot = slotOf(key);
        if (slot < 0) {
            if (connection.requestRegion(key)) {
                slot = vacantSlot();
                keys[slot] = key;
            }
            return null;
        }
        if (files[slot] == null) {
            takeGrants();
        }
        Mapping file = files[slot];
        return file == null ? null : file.segment();
    }

    private int slotOf(long key) {
        for (int slot = 0; slot < keys.length; slot++) {
            if (keys[slot] == key) {
                return slot;
            }
        }
        return -1;
    }

    private void takeGrants() {
        for (Incoming.Grant grant; (grant = connection.pollGrant()) != null; ) {
            int slot = slotOf(grant.key());
            if (slot >= 0 && files[slot] == null) {
                files[slot] = grant.file();
            } else {
                connection.unmap(grant.file());
            }
        }
    }

    private int vacantSlot() {
        takeGrants();
        for (int slot = 0; slot < keys.length; slot++) {
            Mapping file = files[slot];
            if (file != null && RegionFile.isRevoked(file.segment())) {
                evict(slot);
            }
        }
        int slot = slotOf(RendezvousPayload.NO_REGION);
        if (slot < 0 && keys.length < MAX_REGIONS) {
            slot = keys.length;
            keys = Arrays.copyOf(keys, Math.max(4, 2 * slot));
            files = Arrays.copyOf(files, keys.length);
        } else if (slot < 0) {
            slot = nextVictim++ & (MAX_REGIONS - 1);
            evict(slot);
        }
        return slot;
    }

    private void evict(int slot) {
        Mapping file = files[slot];
        if (file != null) {
            connection.unmap(file);
        }
        files[slot] = null;
        keys[slot] = RendezvousPayload.NO_REGION;
    }
}
