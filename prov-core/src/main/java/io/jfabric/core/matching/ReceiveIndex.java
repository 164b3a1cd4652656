package io.jfabric.core.matching;

import io.jfabric.bufpool.index.KeyedQueues;
import io.jfabric.core.operation.DefaultPeerState;
import io.jfabric.core.operation.OperationPool;
import io.jfabric.core.operation.PooledOperation;
import org.jspecify.annotations.Nullable;

/** Finds the oldest of some receives that accepts a message: in constant time, unless some have an ignore mask. */
final class ReceiveIndex {
    private final OperationPool operations;
    private final KeyedQueues exact = new KeyedQueues();

    /** The receives that ignore part of the tag, in one queue for each sender that they name. */
    private final KeyedQueues masked = new KeyedQueues();

    private final KeyedQueues byContext = new KeyedQueues();

    private int directed;

    ReceiveIndex(OperationPool operations) {
        this.operations = operations;
    }

    /** Adds a receive that is younger than all the others. */
    void add(PooledOperation receive) {
        byContext.reserve(receive.id); // so that it is in both tables or in neither
        (receive.ignore != 0 ? masked : exact).reserve(receive.id);
        byContext.add(receive.context, 0, receive.id);
        if (receive.ignore != 0) {
            masked.add(0, source(receive), receive.id);
        } else {
            exact.add(receive.tag, source(receive), receive.id);
            directed += receive.peer == null ? 0 : 1;
        }
    }

    void remove(PooledOperation receive) {
        byContext.remove(receive.context, 0, receive.id);
        if (receive.ignore != 0) {
            masked.remove(0, source(receive), receive.id);
        } else {
            exact.remove(receive.tag, source(receive), receive.id);
            directed -= receive.peer == null ? 0 : 1;
        }
    }

    @Nullable
    PooledOperation find(long tag, DefaultPeerState sender) {
        int fromSender = directed == 0 ? KeyedQueues.NONE : exact.first(tag, sender.id());
        int best = older(exact.first(tag, DefaultPeerState.ANY), fromSender);
        return get(olderMasked(olderMasked(best, DefaultPeerState.ANY, tag, sender), sender.id(), tag, sender));
    }

    @Nullable
    PooledOperation findByContext(long context) {
        return get(byContext.first(context, 0));
    }

    private @Nullable PooledOperation get(int id) {
        return id == KeyedQueues.NONE ? null : operations.get(id);
    }

    private static long source(PooledOperation receive) {
        return receive.peer == null ? DefaultPeerState.ANY : receive.peer.id();
    }

    private int older(int one, int other) {
        if (one == KeyedQueues.NONE || other == KeyedQueues.NONE) {
            return Math.max(one, other);
        }
        return operations.get(one).sequence < operations.get(other).sequence ? one : other;
    }

    private int olderMasked(int best, long source, long tag, DefaultPeerState sender) {
        int first = masked.first(0, source);
        for (int id = first; id != KeyedQueues.NONE && older(id, best) == id; id = masked.after(id, first)) {
            if (operations.get(id).accepts(tag, sender)) {
                return id;
            }
        }
        return best;
    }
}
