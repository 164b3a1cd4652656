package io.jfabric.core.endpoint;

import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Ranges;
import io.jfabric.Transfer;
import io.jfabric.core.Flags;
import io.jfabric.core.Lane;
import io.jfabric.core.completion.Guard;
import io.jfabric.core.operation.CompletionWriter;
import io.jfabric.core.operation.DefaultPeerState;
import io.jfabric.core.operation.OperationPool;
import io.jfabric.core.operation.PeerTable;
import io.jfabric.core.operation.PooledOperation;

/** The posts of sends and injects, tagged and untagged. */
final class SendPosts {
    private final Guard guard;
    private final PostChecks checks;
    private final PeerTable peers;
    private final OperationPool operations;
    private final CompletionWriter writer;
    private final PostRouter dispatcher;
    private final ProgressEngine progress;
    private final long defaults;

    SendPosts(
            Guard guard,
            PostChecks checks,
            PeerTable peers,
            OperationPool operations,
            CompletionWriter writer,
            PostRouter dispatcher,
            ProgressEngine progress,
            long defaults) {
        this.guard = guard;
        this.checks = checks;
        this.peers = peers;
        this.operations = operations;
        this.writer = writer;
        this.dispatcher = dispatcher;
        this.progress = progress;
        this.defaults = defaults;
    }

    boolean send(long kind, Peer to, long tag, Memory memory, long offset, long count, long context) {
        guard.enter();
        try {
            checks.checkBeforeCopy(kind, memory, offset, count);
            DefaultPeerState peer = peers.of(to);
            return tryLane(peer, kind | defaults, tag, 0, memory, offset, count, context)
                    || submit(kind, peer, tag, memory, offset, count, context);
        } finally {
            guard.leave();
        }
    }

    /** The short path, which needs no operation. */
    private boolean tryLane(
            DefaultPeerState peer,
            long flags,
            long tag,
            long data,
            Memory memory,
            long offset,
            long count,
            long context) {
        Lane lane = peer.lane();
        if (lane == null
                || !writer.canTransmit(flags)
                || ((flags & Flags.INJECT) == 0 && !dispatcher.hasRoomFor(peer))) {
            return false;
        }
        int outcome = lane.trySend(flags, tag, data, memory, offset, count, context);
        if (outcome == Lane.COMPLETE) {
            writer.outgoing(flags, context, count, tag, null);
        } else if (outcome == Lane.PENDING && (flags & Flags.INJECT) != 0) {
            peer.countIn(flags);
        }
        return outcome != Lane.DECLINED;
    }

    private boolean submit(
            long kind, DefaultPeerState peer, long tag, Memory memory, long offset, long count, long context) {
        checks.checkOutgoing(kind, memory, offset, count);
        PooledOperation send = operations.open(kind | defaults, peer, tag, context);
        send.buffers.add(memory, offset, count);
        send.messageSize = count;
        return dispatcher.trySubmit(send) || progress.refuse();
    }

    boolean send(long kind, long tag, Transfer transfer) {
        guard.enter();
        try {
            long flags = checks.checkOutgoing(kind, defaults, transfer);
            DefaultPeerState peer = peers.of(PostChecks.destination(transfer));
            return tryLane(peer, flags, tag, transfer) || submit(peer, flags, tag, transfer);
        } finally {
            guard.leave();
        }
    }

    private boolean tryLane(DefaultPeerState peer, long flags, long tag, Transfer transfer) {
        Ranges<Memory> buffers = transfer.buffers();
        if (buffers.size() > 1 || (flags & Flags.FENCE) != 0) {
            return false;
        }
        Memory memory = buffers.size() == 0 ? Memory.NONE : buffers.get(0);
        long offset = buffers.size() == 0 ? 0 : buffers.byteOffset(0);
        return tryLane(peer, flags, tag, transfer.data(), memory, offset, transfer.byteCount(), transfer.context());
    }

    private boolean submit(DefaultPeerState peer, long flags, long tag, Transfer transfer) {
        PooledOperation send = operations.open(flags, peer, tag, transfer.context(), transfer.buffers());
        send.messageSize = transfer.byteCount();
        send.data = transfer.data();
        return dispatcher.trySubmit(send) || progress.refuse();
    }
}
