package io.jfabric.provider.endpoint;

import static java.util.Objects.requireNonNull;

import io.jfabric.Memory;
import io.jfabric.Transfer;
import io.jfabric.hmem.IoCursor;
import io.jfabric.provider.Failure;
import io.jfabric.provider.Flags;
import io.jfabric.provider.Incidents;
import io.jfabric.provider.Operation;
import io.jfabric.provider.Route;
import io.jfabric.provider.operation.OperationPool;
import io.jfabric.provider.operation.PeerState;
import java.util.ArrayList;
import java.util.List;

/** Decides whether a checked operation goes at once, is queued, waits behind a fence, fails or is refused. */
final class Dispatcher {
    private final OperationPool operations;
    private final long maxPending;
    private final IoCursor scratch = new IoCursor();

    /** The peers that have operations behind a fence. */
    private final List<PeerState> fenced = new ArrayList<>();

    Dispatcher(OperationPool operations, long maxPending) {
        this.operations = operations;
        this.maxPending = maxPending;
    }

    boolean trySend(
            PeerState remote, long flags, long tag, Memory memory, long byteOffset, long byteCount, long context) {
        Route route = remote.route();
        Failure failure = route.open();
        if (failure != null || (!remote.isFenced() && route.trySendNow(flags, tag, 0, memory, byteOffset, byteCount))) {
            operations.endSendAtOnce(flags, context, byteCount, tag, failure);
            return true;
        }
        Operation send = operations.open(flags, remote, tag, context);
        send.buffers.add(memory, byteOffset, byteCount);
        send.messageSize = byteCount;
        return trySubmit(send);
    }

    boolean trySend(PeerState remote, long flags, long tag, Transfer transfer) {
        Route route = remote.route();
        Failure failure = route.open();
        boolean unfenced = !remote.isFenced() && (flags & Flags.FENCE) == 0;
        if (failure != null || (unfenced && trySendNow(route, flags, tag, transfer))) {
            operations.endSendAtOnce(flags, transfer.context(), transfer.byteCount(), tag, failure);
            return true;
        }
        Operation send = operations.open(flags, remote, tag, transfer.context());
        send.buffers.addAll(transfer.buffers());
        send.messageSize = transfer.byteCount();
        send.data = transfer.data();
        return trySubmit(send);
    }

    private boolean trySendNow(Route route, long flags, long tag, Transfer transfer) {
        try {
            return route.trySendNow(flags, tag, transfer.data(), scratch.addAll(transfer.buffers()));
        } finally {
            scratch.clear();
        }
    }

    /** Starts or holds an operation that has just been opened, or else abandons it. */
    boolean trySubmit(Operation operation) {
        PeerState remote = requireNonNull(operation.remote);
        boolean mustWait = remote.isFenced() || (operation.is(Flags.FENCE) && remote.outgoingCount() > 1);
        if (remote.outgoingCount() <= maxPending && !operations.isTransmitQueueFull()) {
            if (mustWait && !operation.is(Flags.COPY)) {
                if (!remote.isFenced()) {
                    fenced.add(remote);
                }
                remote.holdBack(operation);
                return true;
            }
            if (!mustWait && tryStart(remote, operation)) {
                return true;
            }
        }
        if (remote.outgoingCount() > maxPending) {
            Incidents.capReached("pending sends");
        }
        operations.abandon(operation);
        return false;
    }

    private boolean tryStart(PeerState remote, Operation operation) {
        operation.stage = Operation.HELD; // so that an earlier link's end leaves it alone
        Failure failure = remote.route().open();
        operation.stage = 0;
        if (failure != null) {
            operations.endSend(operation, failure);
            return true;
        }
        return remote.route().tryQueue(operation);
    }

    /** Starts the operations whose fences have lifted. */
    int progress() {
        return fenced.isEmpty() ? 0 : liftFences();
    }

    private int liftFences() {
        int count = 0;
        for (int i = fenced.size() - 1; i >= 0; i--) {
            PeerState remote = fenced.get(i);
            for (Operation operation; (operation = remote.takeUnfenced()) != null; count++) {
                var _ = tryStart(remote, operation); // only an operation that must be copied at once is ever refused
            }
            if (!remote.isFenced()) {
                fenced.remove(i);
            }
        }
        return count;
    }
}
