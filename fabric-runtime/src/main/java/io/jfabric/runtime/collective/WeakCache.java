package io.jfabric.runtime.collective;

import io.jfabric.runtime.Values;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** Remembers the views of arrays that have been used, so that using one again makes no garbage. It keeps no array alive. */
final class WeakCache {
    private static final int SLOTS = 256;

    private final List<WeakReference<Values>> views =
            new ArrayList<>(Collections.nCopies(SLOTS, new WeakReference<>(Values.NONE)));
    private final List<WeakReference<Object>> arrays =
            new ArrayList<>(Collections.nCopies(SLOTS, new WeakReference<>(Values.NONE)));

    /** An array has two places, so that two which are used in turn never push each other out. */
    <A> Values of(A array, Function<A, Values> viewer) {
        int slot = System.identityHashCode(array) & (SLOTS - 2);
        for (int place = slot; place <= slot + 1; place++) {
            Values view = arrays.get(place).refersTo(array) ? views.get(place).get() : null;
            if (view != null) {
                return view;
            }
        }
        Values view = viewer.apply(array);
        views.set(slot + 1, views.set(slot, new WeakReference<>(view)));
        arrays.set(slot + 1, arrays.set(slot, new WeakReference<>(array)));
        return view;
    }
}
