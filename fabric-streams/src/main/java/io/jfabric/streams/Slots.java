package io.jfabric.streams;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A table that gives each of its entries a small number, which is free again once the entry has been removed. */
final class Slots<T> {
    private final List<@Nullable T> entries = new ArrayList<>();
    private final BitSet free = new BitSet();

    int add(T entry) {
        if (free.isEmpty()) {
            entries.add(entry);
            return entries.size() - 1;
        }
        int slot = free.nextSetBit(0);
        free.clear(slot);
        entries.set(slot, entry);
        return slot;
    }

    /** Returns the entry with a number that may have come from a peer, or {@code null}. */
    @Nullable
    T get(int slot) {
        return slot >= 0 && slot < entries.size() ? entries.get(slot) : null;
    }

    void remove(int slot) {
        entries.set(slot, null);
        free.set(slot);
    }
}
