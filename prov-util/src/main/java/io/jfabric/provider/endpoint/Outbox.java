package io.jfabric.provider.endpoint;

import io.jfabric.Memory;
import io.jfabric.Transfer;
import io.jfabric.hmem.IoCursor;
import io.jfabric.provider.operation.Failure;
import io.jfabric.provider.operation.Flags;
import io.jfabric.provider.operation.Ledger;
import io.jfabric.provider.operation.Operation;
import io.jfabric.provider.operation.Remote;
import io.jfabric.provider.operation.Route;

/** Decides whether a checked send goes at once, is queued, fails or is refused. */
final class Outbox {
    private final Ledger ledger;
    private final IoCursor scratch = new IoCursor();

    Outbox(Ledger ledger) {
        this.ledger = ledger;
    }

    boolean trySend(Remote remote, long flags, long tag, Memory memory, long byteOffset, long byteCount, long context) {
        Route route = remote.route();
        Failure failure = route.open();
        if (failure != null || route.trySendNow(flags, tag, 0, memory, byteOffset, byteCount)) {
            ledger.endSendAtOnce(flags, context, byteCount, tag, failure);
            return true;
        }
        if (!canQueue(route, flags)) {
            return false;
        }
        Operation send = ledger.open(flags, remote, tag, context);
        send.buffers.add(memory, byteOffset, byteCount);
        send.messageSize = byteCount;
        route.queue(send);
        return true;
    }

    boolean trySend(Remote remote, long kind, long tag, Transfer transfer) {
        Route route = remote.route();
        long flags = transfer.hasData() ? kind | Flags.REMOTE_DATA : kind;
        Failure failure = route.open();
        if (failure != null || trySendNow(route, flags, tag, transfer)) {
            ledger.endSendAtOnce(flags, transfer.context(), transfer.byteCount(), tag, failure);
            return true;
        }
        if (!canQueue(route, flags)) {
            return false;
        }
        Operation send = ledger.open(flags, remote, tag, transfer.context());
        send.buffers.addAll(transfer);
        send.messageSize = transfer.byteCount();
        send.data = transfer.data();
        route.queue(send);
        return true;
    }

    private boolean trySendNow(Route route, long flags, long tag, Transfer transfer) {
        try {
            return route.trySendNow(flags, tag, transfer.data(), scratch.addAll(transfer));
        } finally {
            scratch.clear();
        }
    }

    private static boolean canQueue(Route route, long flags) {
        return (flags & Flags.INJECT) == 0 && route.hasRoom();
    }
}
