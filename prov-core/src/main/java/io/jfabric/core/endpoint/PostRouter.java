package io.jfabric.core.endpoint;

import static java.util.Objects.requireNonNull;

import io.jfabric.core.Flags;
import io.jfabric.core.Incidents;
import io.jfabric.core.operation.CompletionWriter;
import io.jfabric.core.operation.DefaultPeerState;
import io.jfabric.core.operation.OperationPool;
import io.jfabric.core.operation.PooledOperation;
import io.jfabric.spi.Failure;
import java.util.ArrayList;

/** The general path of an outgoing operation: it starts at once, waits behind a fence, fails or is refused. */
final class PostRouter {
    private final OperationPool operations;
    private final CompletionWriter writer;
    private final long maxPending;

    /** The peers that have operations behind a fence. */
    private final ArrayList<DefaultPeerState> fenced = new ArrayList<>();

    private boolean hasFences;

    PostRouter(OperationPool operations, CompletionWriter writer, long maxPending) {
        this.operations = operations;
        this.writer = writer;
        this.maxPending = maxPending;
    }

    /** Tells whether a peer may have one more operation. */
    boolean hasRoomFor(DefaultPeerState peer) {
        return peer.outgoingCount() < maxPending;
    }

    /** Tells whether a peer may have the operations that it has, the newest included. */
    boolean isWithinLimit(DefaultPeerState peer) {
        return peer.outgoingCount() <= maxPending;
    }

    /** Starts or holds an operation that has just been opened. If it cannot, or throws, it abandons the operation. */
    boolean trySubmit(PooledOperation operation) {
        boolean accepted = false;
        try {
            accepted = tryAccept(requireNonNull(operation.peer), operation);
            return accepted;
        } finally {
            if (!accepted && operation.flags != 0) {
                operations.abandon(operation);
            }
        }
    }

    private boolean tryAccept(DefaultPeerState peer, PooledOperation operation) {
        if (!isWithinLimit(peer)) {
            Incidents.capReached("pending sends");
            return false;
        }
        if (!writer.canTransmit(operation.flags)) {
            return false;
        }
        if (!peer.isFenced() && !(operation.is(Flags.FENCE) && peer.outgoingCount() > 1)) {
            return tryStart(peer, operation);
        }
        if (operation.is(Flags.COPY)) {
            return false;
        }
        fenced.ensureCapacity(fenced.size() + 1);
        boolean listed = peer.isFenced();
        peer.holdBack(operation);
        if (!listed) {
            hasFences = fenced.add(peer);
        }
        return true;
    }

    private boolean tryStart(DefaultPeerState peer, PooledOperation operation) {
        operation.stage = PooledOperation.HELD; // so that the end of an earlier contact leaves it alone
        Failure failure = peer.route().open();
        operation.stage = 0;
        if (failure != null) {
            operations.endSend(operation, failure);
            return true;
        }
        return peer.route().tryQueue(operation);
    }

    boolean hasFences() {
        return hasFences;
    }

    /** Starts the operations whose fences have lifted. */
    int progress() {
        return hasFences ? liftFences() : 0;
    }

    private int liftFences() {
        int count = 0;
        for (int i = fenced.size() - 1; i >= 0; i--) {
            DefaultPeerState peer = fenced.get(i);
            for (PooledOperation operation; (operation = peer.takeUnfenced()) != null; count++) {
                var _ = tryStart(peer, operation); // only an operation that must be copied at once is ever refused
            }
            if (!peer.isFenced()) {
                fenced.remove(i);
            }
        }
        hasFences = !fenced.isEmpty();
        return count;
    }
}
