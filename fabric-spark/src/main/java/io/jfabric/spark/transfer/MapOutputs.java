package io.jfabric.spark.transfer;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.Predicate;

/** Keeps an executor's map outputs open while they are being fetched. Any thread may use it. */
public final class MapOutputs implements AutoCloseable {
    /** Each takes two file descriptors. */
    private static final int CAPACITY = 256;

    /** The files of a map task. */
    public record Location(Path index, Path data) {}

    /** Knows where a map task has written. */
    public interface Locator {
        Location locate(int shuffle, long map);
    }

    private record Key(int shuffle, long map) {}

    private final Locator locator;
    private final int capacity;
    private final SequencedMap<Key, MapOutput> byLastUse = new LinkedHashMap<>(16, 0.75f, true);
    private long removals;

    public MapOutputs(Locator locator) {
        this(locator, CAPACITY);
    }

    MapOutputs(Locator locator, int capacity) {
        this.locator = locator;
        this.capacity = capacity;
    }

    /** Returns the output that has a block. The caller releases it. */
    MapOutput acquire(Block block) throws IOException {
        Key key = new Key(block.shuffle(), block.map());
        long removalsBefore;
        synchronized (this) {
            MapOutput known = byLastUse.get(key);
            if (known != null) {
                return known.retain();
            }
            removalsBefore = removals;
        }
        MapOutput output = new MapOutput(locator.locate(key.shuffle, key.map)); // which may wait for a disk
        synchronized (this) {
            if (removals == removalsBefore && byLastUse.putIfAbsent(key, output) == null) {
                output.retain();
                if (byLastUse.size() > capacity) {
                    byLastUse.pollFirstEntry().getValue().release();
                }
            }
        }
        return output;
    }

    /** Closes the files of a shuffle. Call it after they have been deleted, so that they cannot be opened again. */
    public void remove(int shuffle) {
        removeIf(key -> key.shuffle == shuffle);
    }

    @Override
    public void close() {
        removeIf(_ -> true);
    }

    private void removeIf(Predicate<Key> doomed) {
        List<MapOutput> removed = new ArrayList<>();
        synchronized (this) {
            removals++;
            byLastUse.entrySet().removeIf(entry -> doomed.test(entry.getKey()) && removed.add(entry.getValue()));
        }
        removed.forEach(MapOutput::release);
    }
}
