package io.jfabric.provider.matching;

import io.jfabric.provider.operation.Ledger;
import io.jfabric.provider.operation.Operation;
import io.jfabric.provider.operation.Remote;
import org.jspecify.annotations.Nullable;

/** The receives of one kind, tagged or untagged, that wait for a message. */
final class PostedReceives {
    private final Ledger ledger;
    private final KeyedQueues fromAnyone = new KeyedQueues();
    private final KeyedQueues directed = new KeyedQueues();

    /** The receives that ignore part of the tag, in one queue. */
    private final KeyedQueues masked = new KeyedQueues();

    PostedReceives(Ledger ledger) {
        this.ledger = ledger;
    }

    /** Tells whether a receive accepts a message. */
    static boolean accepts(Operation receive, long tag, long source) {
        return ((receive.tag ^ tag) & ~receive.ignore) == 0
                && (receive.remote == null || receive.remote.id() == source);
    }

    void add(Operation receive) {
        if (receive.ignore != 0) {
            masked.add(0, Remote.ANY, receive.id);
        } else if (receive.remote == null) {
            fromAnyone.add(receive.tag, Remote.ANY, receive.id);
        } else {
            directed.add(receive.tag, receive.remote.id(), receive.id);
        }
    }

    void remove(Operation receive) {
        if (receive.ignore != 0) {
            masked.remove(0, Remote.ANY, receive.id);
        } else if (receive.remote == null) {
            fromAnyone.remove(receive.tag, Remote.ANY, receive.id);
        } else {
            directed.remove(receive.tag, receive.remote.id(), receive.id);
        }
    }

    /** Removes and returns the oldest receive that accepts a message, or returns {@code null}. */
    @Nullable
    Operation take(long tag, long source) {
        int id = older(fromAnyone.first(tag, Remote.ANY), directed.first(tag, source));
        if (!masked.isEmpty()) {
            id = olderMasked(id, tag, source);
        }
        if (id == KeyedQueues.NONE) {
            return null;
        }
        Operation receive = ledger.get(id);
        remove(receive);
        return receive;
    }

    private int older(int one, int other) {
        if (one == KeyedQueues.NONE || other == KeyedQueues.NONE) {
            return Math.max(one, other);
        }
        return ledger.get(one).sequence < ledger.get(other).sequence ? one : other;
    }

    private int olderMasked(int best, long tag, long source) {
        int first = masked.first(0, Remote.ANY);
        for (int id = first; id != KeyedQueues.NONE && older(id, best) == id; id = masked.after(id, first)) {
            if (accepts(ledger.get(id), tag, source)) {
                return id;
            }
        }
        return best;
    }
}
