package io.jfabric.streams;

import java.nio.channels.SelectionKey;
import java.util.AbstractSet;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** A selector's selected keys, which a program can remove but not add to. Adding and removing allocate nothing. */
final class SelectedKeys extends AbstractSet<SelectionKey> {
    private final List<FabricKey> keys = new ArrayList<>();

    /** Adds a key, and tells whether it is new here. */
    boolean select(FabricKey key) {
        if (key.placeInSelected >= 0) {
            return false;
        }
        key.placeInSelected = keys.size();
        return keys.add(key);
    }

    @Override
    public boolean contains(@Nullable Object candidate) {
        return candidate instanceof FabricKey key
                && key.placeInSelected >= 0
                && key.placeInSelected < keys.size()
                && keys.get(key.placeInSelected).equals(key);
    }

    @Override
    public boolean remove(@Nullable Object candidate) {
        if (!(candidate instanceof FabricKey key) || !contains(key)) {
            return false;
        }
        FabricKey last = keys.removeLast();
        if (!last.equals(key)) {
            keys.set(key.placeInSelected, last);
            last.placeInSelected = key.placeInSelected;
        }
        key.placeInSelected = -1;
        return true;
    }

    @Override
    public int size() {
        return keys.size();
    }

    /** It runs backwards, so that a removal moves only a key that it has passed. */
    @Override
    public Iterator<SelectionKey> iterator() {
        return new Iterator<>() {
            private int left = keys.size();
            private @Nullable FabricKey last;

            @Override
            public boolean hasNext() {
                left = Math.min(left, keys.size());
                return left > 0;
            }

            @Override
            public SelectionKey next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                last = keys.get(--left);
                return last;
            }

            @Override
            public void remove() {
                if (!SelectedKeys.this.remove(last)) {
                    throw new IllegalStateException();
                }
            }
        };
    }
}
