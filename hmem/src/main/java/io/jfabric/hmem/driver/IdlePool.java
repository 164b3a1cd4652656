package io.jfabric.hmem.driver;

import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** Keeps a few idle objects for any thread to take, without a lock, garbage or a thread-local. */
public final class IdlePool<T> {
    private final AtomicReferenceArray<@Nullable T> places = new AtomicReferenceArray<>(64);

    /** Makes an empty pool. */
    public IdlePool() {}

    /** Removes an object, or returns {@code null} if there is none. */
    public @Nullable T take() {
        for (int i = 0; i < places.length(); i++) {
            T found = places.get(i) == null ? null : places.getAndSet(i, null);
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    /** Adds an object, or returns {@code false} if there is no room. */
    public boolean offer(T idle) {
        for (int i = 0; i < places.length(); i++) {
            if (places.compareAndSet(i, null, idle)) {
                return true;
            }
        }
        return false;
    }
}
