package io.jfabric.core.endpoint;

import static java.util.Objects.requireNonNull;

import io.jfabric.AtomicOperator;
import io.jfabric.Datatype;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Ranges;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import io.jfabric.core.Flags;
import io.jfabric.core.Lane;
import io.jfabric.core.OneSided;
import io.jfabric.core.Operation;
import io.jfabric.core.completion.Guard;
import io.jfabric.core.operation.CompletionWriter;
import io.jfabric.core.operation.DefaultPeerState;
import io.jfabric.core.operation.OperationPool;
import io.jfabric.core.operation.PeerTable;
import io.jfabric.core.operation.PooledOperation;

/**
 * The posts of sends, reads, writes and atomics. One of a single buffer takes its peer's lane if it can. All else goes
 * to the {@link PostRouter}.
 */
final class TransmitPosts {
    /** What the checks take for the operator of an access that is no atomic. */
    private static final AtomicOperator NONE = AtomicOperator.READ;

    private final Guard guard;
    private final PostChecks checks;
    private final PeerTable peers;
    private final OperationPool operations;
    private final CompletionWriter writer;
    private final PostRouter dispatcher;
    private final ProgressEngine progress;

    private final long defaults;

    TransmitPosts(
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
        if (outcome == Lane.DECLINED) {
            return false;
        }
        peer.countBytes(Flags.SEND, count);
        if (outcome == Lane.COMPLETE) {
            writer.outgoing(flags, context, count, tag, null);
        } else if ((flags & Flags.INJECT) != 0) {
            peer.countIn(flags);
        }
        return true;
    }

    private boolean submit(
            long kind, DefaultPeerState peer, long tag, Memory memory, long offset, long count, long context) {
        checks.checkOutgoing(kind, memory, offset, count);
        PooledOperation send = operations.open(kind | defaults, peer, tag, context);
        send.buffers.add(memory, offset, count);
        send.messageSize = count;
        return submit(send);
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
        return submit(send);
    }

    /** Posts a read or a write of one range. */
    boolean post(
            long kind, Peer to, RemoteRegion region, long at, Memory memory, long offset, long count, long context) {
        guard.enter();
        try {
            checks.checkBeforeCopy(kind, memory, offset, count);
            PostChecks.checkRemote(kind, NONE, region, at, count);
            DefaultPeerState peer = peers.of(to);
            return ((kind & Flags.INJECT) != 0 && tryInject(kind | defaults, peer, region, at, memory, offset, count))
                    || open(kind, peer, region, at, memory, offset, count, context);
        } finally {
            guard.leave();
        }
    }

    private boolean tryInject(
            long flags, DefaultPeerState peer, RemoteRegion region, long at, Memory memory, long offset, long count) {
        Lane lane = peer.lane();
        if (lane == null
                || !peer.owns(region)
                || !writer.canTransmit(flags)
                || !lane.tryInjectWrite(region, at, memory, offset, count)) {
            return false;
        }
        peer.countIn(flags);
        peer.countBytes(Flags.WRITE, count);
        return true;
    }

    private boolean open(
            long kind,
            DefaultPeerState peer,
            RemoteRegion region,
            long at,
            Memory memory,
            long offset,
            long count,
            long context) {
        checks.checkOutgoing(kind, memory, offset, count);
        PostChecks.checkOwner(peer, region);
        PooledOperation access = operations.open(kind | defaults, peer, 0, context);
        access.messageSize = count;
        access.buffers.add(memory, offset, count);
        try {
            Lane lane = peer.lane();
            if (lane != null
                    && dispatcher.isWithinLimit(peer)
                    && !writer.isTransmitQueueFull()
                    && lane.tryAccess(access, region, at)) {
                peer.countBytes(kind, count);
                return true;
            }
            access.oneSided().addRange(region, at, count);
        } catch (OutOfMemoryError e) {
            operations.abandon(access);
            throw e;
        }
        return submit(access);
    }

    private boolean submit(PooledOperation operation) {
        DefaultPeerState peer = requireNonNull(operation.peer);
        long flags = operation.flags;
        long byteCount = operation.messageSize;
        if (!dispatcher.trySubmit(operation)) {
            return progress.refuse();
        }
        peer.countBytes(flags, byteCount); // the operation may have ended
        return true;
    }

    /** Posts an atomic on one element. */
    boolean atomic(
            long kind,
            Peer to,
            RemoteRegion target,
            long at,
            Datatype type,
            AtomicOperator operator,
            long operand,
            long compare,
            Memory result,
            long resultOffset,
            long context) {
        guard.enter();
        try {
            checks.checkAtomic(kind, target, at, type, operator, result, resultOffset);
            DefaultPeerState peer = peers.of(to);
            PostChecks.checkOwner(peer, target);
            PooledOperation atomic = operations.open(kind | defaults, peer, 0, context);
            try {
                atomic.messageSize = type.byteSize();
                OneSided parts = atomic.oneSided();
                parts.addRange(target, at, type.byteSize());
                parts.type = type;
                parts.operator = operator;
                parts.setScalars(atomic, operand, compare);
                parts.results.add(result, resultOffset, atomic.is(Flags.READ) ? type.byteSize() : 0);
            } catch (OutOfMemoryError e) {
                operations.abandon(atomic);
                throw e;
            }
            return submit(atomic);
        } finally {
            guard.leave();
        }
    }

    /** Posts a read, write or atomic of any shape. */
    boolean post(long kind, Transfer transfer) {
        guard.enter();
        try {
            long flags = checks.checkAccess(kind, defaults, transfer);
            DefaultPeerState peer = peers.of(PostChecks.destination(transfer));
            Ranges<RemoteRegion> ranges = transfer.remotes();
            for (int i = 0; i < ranges.size(); i++) {
                PostChecks.checkOwner(peer, ranges.get(i));
            }
            PooledOperation access = operations.open(flags, peer, 0, transfer.context());
            try {
                describe(access, transfer);
            } catch (OutOfMemoryError e) {
                operations.abandon(access);
                throw e;
            }
            return submit(access);
        } finally {
            guard.leave();
        }
    }

    private static void describe(Operation access, Transfer transfer) {
        OneSided parts = access.oneSided();
        Ranges<RemoteRegion> ranges = transfer.remotes();
        access.messageSize = ranges.totalBytes();
        access.data = transfer.data();
        for (int i = 0; i < ranges.size(); i++) {
            parts.addRange(ranges.get(i), ranges.byteOffset(i), ranges.byteCount(i));
        }
        if (!access.is(Flags.ATOMIC) || transfer.operator() != AtomicOperator.READ) {
            access.buffers.addAll(transfer.buffers());
        }
        if (access.is(Flags.ATOMIC)) {
            parts.type = transfer.datatype();
            parts.operator = transfer.operator();
        }
        if (access.is(Flags.ATOMIC | Flags.READ)) {
            parts.results.addAll(transfer.results());
        }
        if (access.is(Flags.COMPARE)) {
            parts.compares.addAll(transfer.compares());
        }
    }
}
