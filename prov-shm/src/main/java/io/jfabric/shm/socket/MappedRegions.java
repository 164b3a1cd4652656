package io.jfabric.shm.socket;

import static java.util.Objects.requireNonNull;

import io.jfabric.bufpool.index.KeyedQueues;
import io.jfabric.os.Window;
import io.jfabric.shm.layout.RegionFile;
import io.jfabric.shm.ring.ProtocolViolation;
import io.jfabric.shm.ring.RingReader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The sender's regions that a receiver has mapped or asked for, to read messages from. Keys are never reused, so no
 * entry can be stale. The mappings are {@link Window}s, since closing a shared arena would interrupt every thread.
 */
public final class MappedRegions {
    private static final int MAX_REGIONS = 256;

    /** Once the table is full, one miss in this many gets a place. Regions used in turn would else all miss. */
    private static final int MISSES_PER_REPLACEMENT = 64;

    private final Incoming connection;
    private final KeyedQueues placeByKey = new KeyedQueues();
    private final List<Grant> places = new ArrayList<>();
    private int misses;

    /**
     * A peer's answer to the request for a region.
     *
     * @param file the region's file, or {@code null} if it cannot be had
     * @param byteSize the number of the user's bytes in it; negative in what stands for an answer that has not come
     */
    record Grant(long key, @Nullable Window file, long byteSize) {
        boolean isAwaited() {
            return byteSize < 0;
        }

        boolean isRevoked() {
            return file != null && Window.getAcquire(file.address()) != 0; // pairs with RegionFile.revoke
        }
    }

    /** Starts with none. */
    public MappedRegions(Incoming connection) {
        this.connection = connection;
    }

    /**
     * Returns the address of a range of a region, or {@link RingReader#NONE} if that is not mapped. A region that is new
     * is asked for, which may drop the mapping of another.
     *
     * @throws ProtocolViolation if the range lies outside the region
     */
    public long find(long key, long byteOffset, long byteCount) {
        Grant grant = grantOf(key);
        if (grant == null) {
            request(key);
            return RingReader.NONE;
        }
        if (grant.isAwaited()) {
            takeGrants();
            grant = requireNonNull(grantOf(key));
        }
        Window file = grant.file();
        if (file == null) {
            return RingReader.NONE;
        }
        if ((byteOffset | byteCount) < 0 || byteOffset > grant.byteSize() - byteCount) {
            throw new ProtocolViolation("a message lies outside its region");
        }
        return file.address() + RegionFile.dataOffset() + byteOffset;
    }

    /** Tells whether a region has been asked for, and {@link #find} has not yet seen the answer. */
    public boolean isAwaited(long key) {
        Grant grant = grantOf(key);
        return grant != null && grant.isAwaited();
    }

    private @Nullable Grant grantOf(long key) {
        int place = placeByKey.first(key, 0);
        return place == KeyedQueues.NONE ? null : places.get(place);
    }

    private void request(long key) {
        takeGrants();
        int place = vacantPlace();
        if (place == KeyedQueues.NONE) {
            return;
        }
        Grant awaited = new Grant(key, null, -1);
        placeByKey.reserve(place);
        if (!connection.trySend(new ControlMessage.RegionRequest(key), null)) {
            return;
        }
        if (place == places.size()) {
            places.add(awaited);
        } else {
            Grant old = places.set(place, awaited);
            placeByKey.remove(old.key(), 0, place);
            unmap(old);
        }
        placeByKey.add(key, 0, place);
    }

    private int vacantPlace() {
        for (int place = 0; place < places.size(); place++) {
            if (places.get(place).isRevoked()) {
                return place;
            }
        }
        if (places.size() < MAX_REGIONS) {
            return places.size();
        }
        return ++misses % MISSES_PER_REPLACEMENT == 0
                ? Math.floorMod(misses / MISSES_PER_REPLACEMENT, MAX_REGIONS)
                : KeyedQueues.NONE;
    }

    private void takeGrants() {
        for (Grant grant; (grant = connection.grants.poll()) != null; ) {
            if (isAwaited(grant.key())) {
                places.set(placeByKey.first(grant.key(), 0), grant);
            } else {
                unmap(grant);
            }
        }
    }

    private void unmap(Grant grant) {
        if (grant.file() != null) {
            connection.unmap(grant.file());
        }
    }
}
