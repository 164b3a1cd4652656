package io.jfabric.shm.socket;

import io.jfabric.bufpool.index.KeyedQueues;
import io.jfabric.core.MappedRegion;
import io.jfabric.os.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * The peer's regions that one side of a link has mapped, asked for or been denied. Keys are never reused, so no entry
 * can be stale. The mappings are {@link Window}s, since closing a shared arena would interrupt every thread.
 */
public final class MappedRegions {
    private static final int MAX_REGIONS = 256;

    /** The answers that the endpoint has yet to take. */
    private final Queue<Grant> answers = new ConcurrentLinkedQueue<>();

    private final ShmConnection connection;
    private final int missesPerReplacement;
    private final KeyedQueues placeByKey = new KeyedQueues();
    private final List<Grant> places = new ArrayList<>();
    private int misses;

    /**
     * A peer's answer to the request for a region.
     *
     * @param file the region's file, or {@code null} if it cannot be had
     * @param byteSize the number of the user's bytes in it; negative in what stands for an answer that has not come
     * @param view the file as the target of accesses, if the region has been shared
     */
    public record Grant(
            long key,
            @Nullable Window file,
            long byteSize,
            @Nullable MappedRegion view) {
        static Grant denial(long key) {
            return new Grant(key, null, 0, null);
        }

        /** Tells whether the answer has yet to come. */
        public boolean isAwaited() {
            return byteSize < 0;
        }

        boolean isRevoked() {
            return file != null && Window.getAcquire(file.address()) != 0; // pairs with RegionFile.revoke
        }

        void forget() {
            if (view != null) {
                view.forget();
            }
        }
    }

    /** Starts with none. Once the table is full, one miss in so many gets a place. */
    MappedRegions(ShmConnection connection, int missesPerReplacement) {
        this.connection = connection;
        this.missesPerReplacement = missesPerReplacement;
    }

    /** Socket loop: takes an answer. */
    void answer(Grant grant) {
        answers.add(grant);
        connection.port.wake();
    }

    /** Returns the entry of a region, or {@code null} if it has not been asked for. */
    public @Nullable Grant find(long key) {
        Grant grant = entryOf(key);
        if (grant == null || !grant.isAwaited()) {
            return grant;
        }
        takeAnswers();
        return entryOf(key);
    }

    /** Returns the mapping of a shared region, if there is one. */
    public @Nullable MappedRegion viewOf(long key) {
        Grant grant = find(key);
        return grant == null ? null : grant.view();
    }

    private @Nullable Grant entryOf(long key) {
        int place = placeByKey.first(key, 0);
        return place == KeyedQueues.NONE ? null : places.get(place);
    }

    /** Tells whether {@link #find} may yet give a region, which this asks for if it is new. It may drop other mappings. */
    public boolean isComing(long key) {
        Grant grant = entryOf(key);
        if (grant != null) {
            return grant.isAwaited();
        }
        takeAnswers();
        int place = vacantPlace();
        if (place == KeyedQueues.NONE) {
            return false;
        }
        Grant awaited = new Grant(key, null, -1, null);
        placeByKey.reserve(place);
        if (!connection.trySend(connection.requestFor(key), null)) {
            return false;
        }
        if (place == places.size()) {
            places.add(awaited);
        } else {
            Grant old = places.set(place, awaited);
            placeByKey.remove(old.key(), 0, place);
            unmap(old);
        }
        placeByKey.add(key, 0, place);
        return true;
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
        return ++misses % missesPerReplacement == 0
                ? Math.floorMod(misses / missesPerReplacement, MAX_REGIONS)
                : KeyedQueues.NONE;
    }

    private void takeAnswers() {
        for (Grant grant; (grant = answers.poll()) != null; ) {
            Grant entry = entryOf(grant.key());
            if (entry != null && entry.isAwaited()) {
                places.set(placeByKey.first(grant.key(), 0), grant);
            } else {
                unmap(grant);
            }
        }
    }

    private void unmap(Grant grant) {
        grant.forget();
        if (grant.file() != null) {
            connection.unmap(grant.file());
        }
    }

    /** Stops all use of the mappings, which close with their connection. */
    public void forgetAll() {
        places.forEach(Grant::forget);
    }
}
