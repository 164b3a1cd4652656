package io.jfabric.shm.send;

import static java.util.Objects.requireNonNull;

import io.jfabric.bufpool.index.KeyedQueues;
import io.jfabric.core.MappedRegion;
import io.jfabric.os.Window;
import io.jfabric.shm.socket.Outgoing;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The receiver's regions that this side has mapped, asked for or been denied. Keys are never reused. */
final class RegionViews {
    private static final int MAX_VIEWS = 256;

    private final Outgoing connection;
    private final KeyedQueues slotByKey = new KeyedQueues();
    private final List<View> views = new ArrayList<>();
    private int nextVictim;

    private static final class View {
        long key;
        boolean answered;

        @Nullable
        Window window;

        @Nullable
        MappedRegion region;
    }

    RegionViews(Outgoing connection) {
        this.connection = connection;
    }

    /** Returns a region's mapping, or {@code null}. */
    @Nullable
    MappedRegion find(long key) {
        View view = viewOf(key);
        if (view != null && !view.answered) {
            takeAnswers();
        }
        return view == null ? null : view.region;
    }

    /**
     * Tells whether {@link #find} may yet give a region, which this asks for if it is new. It may drop other mappings.
     */
    boolean isComing(long key) {
        View view = viewOf(key);
        if (view != null) {
            return !view.answered;
        }
        if (!connection.requestShare(key)) {
            return false;
        }
        int slot = vacantSlot();
        views.get(slot).key = key;
        slotByKey.add(key, 0, slot);
        return true;
    }

    private @Nullable View viewOf(long key) {
        int slot = slotByKey.first(key, 0);
        return slot == KeyedQueues.NONE ? null : views.get(slot);
    }

    private void takeAnswers() {
        for (Outgoing.Answer answer; (answer = connection.pollAnswer()) != null; ) {
            View view = viewOf(answer.key());
            if (view != null && !view.answered) {
                view.answered = true;
                view.window = answer.window();
                view.region = answer.region();
            } else if (answer.window() != null) {
                connection.unmap(answer.window());
            }
        }
    }

    private int vacantSlot() {
        for (int slot = 0; slot < views.size(); slot++) {
            MappedRegion region = views.get(slot).region;
            if (region != null && region.isRevoked()) {
                return evict(slot);
            }
        }
        if (views.size() == MAX_VIEWS) {
            return evict(nextVictim++ & (MAX_VIEWS - 1));
        }
        views.add(new View());
        return views.size() - 1;
    }

    private int evict(int slot) {
        View old = views.set(slot, new View());
        slotByKey.remove(old.key, 0, slot);
        if (old.region != null) {
            old.region.forget();
            connection.unmap(requireNonNull(old.window));
        }
        return slot;
    }

    /** Stops all use of the mappings, which close with their connection. */
    void forgetAll() {
        views.stream().map(view -> view.region).filter(Objects::nonNull).forEach(MappedRegion::forget);
    }
}
