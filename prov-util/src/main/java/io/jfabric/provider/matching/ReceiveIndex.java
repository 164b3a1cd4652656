package io.jfabric.provider.matching;

import io.jfabric.bufpool.index.KeyedQueues;
import io.jfabric.provider.Operation;
import io.jfabric.provider.operation.OperationPool;
import io.jfabric.provider.operation.PeerState;
import org.jspecify.annotations.Nullable;

/** Finds the oldest of some receives that accepts a message: in constant time, unless some have an ignore mask. */
final class ReceiveIndex {
    private final OperationPool operations;
    private final KeyedQueues exact = new KeyedQueues();

    /** The receives that ignore part of the tag, in one queue. */
    private final KeyedQueues masked = new KeyedQueues();

    private final KeyedQueues byContext = new KeyedQueues();

    private int directed;

    ReceiveIndex(OperationPool operations) {
        this.operations = operations;
    }

    /** Adds a receive that is younger than all the others. */
    void add(Operation receive) {
        byContext.add(receive.context, 0, receive.id);
        if (receive.ignore != 0) {
            masked.add(0, PeerState.ANY, receive.id);
        } else {
            exact.add(receive.tag, source(receive), receive.id);
            directed += receive.remote == null ? 0 : 1;
        }
    }

    void remove(Operation receive) {
        byContext.remove(receive.context, 0, receive.id);
        if (receive.ignore != 0) {
            masked.remove(0, PeerState.ANY, receive.id);
        } else {
            exact.remove(receive.tag, source(receive), receive.id);
            directed -= receive.remote == null ? 0 : 1;
        }
    }

    @Nullable
    Operation find(long tag, PeerState sender) {
        int fromSender = directed == 0 ? KeyedQueues.NONE : exact.first(tag, sender.id());
        return get(olderMasked(older(exact.first(tag, PeerState.ANY), fromSender), tag, sender));
    }

    @Nullable
    Operation findByContext(long context) {
        return get(byContext.first(context, 0));
    }

    private @Nullable Operation get(int id) {
        return id == KeyedQueues.NONE ? null : operations.get(id);
    }

    private static long source(Operation receive) {
        return receive.remote == null ? PeerState.ANY : receive.remote.id();
    }

    private int older(int one, int other) {
        if (one == KeyedQueues.NONE || other == KeyedQueues.NONE) {
            return Math.max(one, other);
        }
        return operations.get(one).sequence < operations.get(other).sequence ? one : other;
    }

    private int olderMasked(int best, long tag, PeerState sender) {
        int first = masked.first(0, PeerState.ANY);
        for (int id = first; id != KeyedQueues.NONE && older(id, best) == id; id = masked.after(id, first)) {
            if (operations.get(id).accepts(tag, sender)) {
                return id;
            }
        }
        return best;
    }
}
