package io.jfabric.runtime.collective;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Remembers what has been made of some objects, so that using one again makes no garbage. It keeps nothing alive. Any thread may use it. */
final class WeakCache<V> {
    private static final int SLOTS = 256;

    /** Threads race for the slots, which only costs a miss. */
    private final List<@Nullable Entry<V>> entries = new ArrayList<>(Collections.nCopies(SLOTS, null));

    private record Entry<V>(WeakReference<Object> key, WeakReference<V> value) {}

    /** A key has two places, so that two which are used in turn never push each other out. */
    <K> V of(K key, Function<K, V> maker) {
        int slot = System.identityHashCode(key) & (SLOTS - 2);
        for (int place = slot; place <= slot + 1; place++) {
            Entry<V> entry = entries.get(place);
            V value = entry != null && entry.key.refersTo(key) ? entry.value.get() : null;
            if (value != null) {
                return value;
            }
        }
        V value = maker.apply(key);
        entries.set(slot + 1, entries.set(slot, new Entry<>(new WeakReference<>(key), new WeakReference<>(value))));
        return value;
    }
}
