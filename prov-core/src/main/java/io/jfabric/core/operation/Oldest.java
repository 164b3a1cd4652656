package io.jfabric.core.operation;

import java.util.List;
import java.util.TreeMap;

/** The few things with the lowest numbers among many, whose numbers another thread may be changing. */
public final class Oldest<T> {
    private final TreeMap<Long, T> kept = new TreeMap<>();
    private final int limit;

    /** Makes an empty list that keeps at most some things. */
    public Oldest(int limit) {
        if (limit < 0) {
            throw new IllegalArgumentException("the limit is negative: " + limit);
        }
        this.limit = limit;
    }

    /** Keeps a thing if it is among the oldest so far. */
    public void offer(long number, T thing) {
        if (kept.size() < limit || (limit > 0 && number < kept.lastKey())) {
            kept.put(number, thing);
            if (kept.size() > limit) {
                kept.pollLastEntry();
            }
        }
    }

    /** Returns the things, oldest first. */
    public List<T> inOrder() {
        return List.copyOf(kept.values());
    }
}
