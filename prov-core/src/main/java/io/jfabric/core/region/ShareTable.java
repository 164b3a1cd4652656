package io.jfabric.core.region;

import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.bufpool.index.KeyedQueues;
import io.jfabric.core.Region;
import io.jfabric.core.TransportHost.Share;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one endpoint has shared, by key. It changes under the endpoint's guard. */
public final class ShareTable {
    private final KeyedQueues idByKey = new KeyedQueues();
    private final KeyedQueues idByDeviceKey = new KeyedQueues();
    private final List<@Nullable Share> byId = new ArrayList<>();
    private final Deque<Integer> freeIds = new ArrayDeque<>();
    private final Map<Region, List<Share>> byRegion = new HashMap<>();
    private final Map<Long, Share> mappable = new ConcurrentHashMap<>();

    /** The share that was last searched for twice in a row. */
    private @Nullable Share favourite;

    private long byteCount;

    private long favouriteKey;
    private long lastKey;

    /** Makes an empty table. */
    public ShareTable() {}

    /** Returns the terms on which a region has been shared with exactly some access, or {@code null}. */
    public @Nullable RemoteRegion termsOf(Region region, Set<RemoteAccess> access) {
        return byRegion.getOrDefault(region, List.of()).stream()
                .map(Share::terms)
                .filter(terms ->
                        Stream.of(RemoteAccess.values()).allMatch(kind -> terms.allows(kind) == access.contains(kind)))
                .findFirst()
                .orElse(null);
    }

    /** Adds a share. */
    public void add(Region region, RemoteRegion terms) {
        if (freeIds.isEmpty()) {
            freeIds.add(byId.size());
            byId.add(null);
        }
        Share share = new Share(region, terms);
        int id = freeIds.remove();
        byId.set(id, share);
        idByKey.add(terms.key(), 0, id);
        if (terms.deviceKey() != 0) {
            idByDeviceKey.add(terms.deviceKey(), 0, id);
        }
        List<Share> ofRegion = byRegion.computeIfAbsent(region, _ -> new ArrayList<>(1));
        ofRegion.add(share);
        byteCount += ofRegion.size() == 1 ? region.byteSize() : 0;
        if ((terms.traits() & Region.MAPPABLE) != 0) {
            mappable.put(terms.key(), share);
        }
    }

    /** Returns the share with a key, or {@code null}. A peer that knows only the device's key may give that. */
    public @Nullable Share find(long key) {
        return key == favouriteKey && favourite != null ? favourite : search(key);
    }

    private @Nullable Share search(long key) {
        int id = idByKey.first(key, 0);
        id = id == KeyedQueues.NONE ? idByDeviceKey.first(key, 0) : id;
        Share share = id == KeyedQueues.NONE ? null : byId.get(id);
        if (share != null && key == lastKey) {
            favourite = share;
            favouriteKey = key;
        }
        lastKey = key;
        return share;
    }

    /** Returns the share with a key if peers may map it, or {@code null}. Any thread may call this. */
    public @Nullable Share findMappable(long key) {
        return mappable.get(key);
    }

    /** Revokes a region's keys. */
    public void remove(Region region) {
        favourite = null;
        List<Share> ofRegion = Objects.requireNonNullElse(byRegion.remove(region), List.of());
        byteCount -= ofRegion.isEmpty() ? 0 : region.byteSize();
        for (Share share : ofRegion) {
            RemoteRegion terms = share.terms();
            int id = idByKey.first(terms.key(), 0);
            mappable.remove(terms.key());
            idByKey.remove(terms.key(), 0, id);
            if (terms.deviceKey() != 0) {
                idByDeviceKey.remove(terms.deviceKey(), 0, id);
            }
            byId.set(id, null);
            freeIds.add(id);
        }
    }

    /** Tells whether nothing is shared. */
    public boolean isEmpty() {
        return byRegion.isEmpty();
    }

    /** Returns the length of the shared regions together. */
    public long byteCount() {
        return byteCount;
    }
}
