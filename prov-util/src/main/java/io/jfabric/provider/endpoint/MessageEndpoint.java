package io.jfabric.provider.endpoint;

import static java.util.Objects.requireNonNull;

import io.jfabric.Envelope;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import io.jfabric.provider.Flags;
import io.jfabric.provider.Incidents;
import io.jfabric.provider.Operation;
import io.jfabric.provider.Transport;
import io.jfabric.provider.TransportHost;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The posts of messages, tagged and untagged. */
abstract class MessageEndpoint extends EndpointCore {
    private static final long SEND = Flags.SEND | Flags.MESSAGE;
    private static final long SEND_TAGGED = Flags.SEND | Flags.TAGGED;
    private static final long RECEIVE = Flags.RECEIVE | Flags.MESSAGE;
    private static final long RECEIVE_TAGGED = Flags.RECEIVE | Flags.TAGGED;

    private final long receiveDefaults;
    private final long maxReceives;

    MessageEndpoint(EndpointSetup setup, Function<TransportHost, Transport> transports) {
        super(setup, transports);
        receiveDefaults = setup.receiveDefaults();
        maxReceives = setup.info().limit(Limit.PENDING_RECEIVES);
    }

    @Override
    public final boolean trySend(Peer peer, Memory memory, long byteOffset, long byteCount, long context) {
        return send(SEND, peer, 0, memory, byteOffset, byteCount, context);
    }

    @Override
    public final boolean trySend(Transfer transfer) {
        return send(SEND, 0, transfer);
    }

    @Override
    public final boolean tryInject(Peer peer, Memory memory, long byteOffset, long byteCount) {
        return send(SEND | Flags.INJECTED, peer, 0, memory, byteOffset, byteCount, 0);
    }

    @Override
    public final boolean tryInject(Transfer transfer) {
        return send(SEND | Flags.INJECTED, 0, transfer);
    }

    @Override
    public final boolean trySendTagged(
            Peer peer, long tag, Memory memory, long byteOffset, long byteCount, long context) {
        return send(SEND_TAGGED, peer, tag, memory, byteOffset, byteCount, context);
    }

    @Override
    public final boolean trySendTagged(Transfer transfer) {
        return send(SEND_TAGGED, transfer.tag(), transfer);
    }

    @Override
    public final boolean tryInjectTagged(Peer peer, long tag, Memory memory, long byteOffset, long byteCount) {
        return send(SEND_TAGGED | Flags.INJECTED, peer, tag, memory, byteOffset, byteCount, 0);
    }

    @Override
    public final boolean tryInjectTagged(Transfer transfer) {
        return send(SEND_TAGGED | Flags.INJECTED, transfer.tag(), transfer);
    }

    @Override
    public final boolean tryReceive(Memory memory, long byteOffset, long byteCount, long context) {
        return receive(RECEIVE, null, 0, memory, byteOffset, byteCount, context);
    }

    @Override
    public final boolean tryReceive(Peer peer, Memory memory, long byteOffset, long byteCount, long context) {
        return receive(RECEIVE, requireNonNull(peer, "peer"), 0, memory, byteOffset, byteCount, context);
    }

    @Override
    public final boolean tryReceive(Transfer transfer) {
        return receive(RECEIVE, 0, 0, transfer);
    }

    @Override
    public final boolean tryReceiveTagged(long tag, Memory memory, long byteOffset, long byteCount, long context) {
        return receive(RECEIVE_TAGGED, null, tag, memory, byteOffset, byteCount, context);
    }

    @Override
    public final boolean tryReceiveTagged(
            Peer peer, long tag, Memory memory, long byteOffset, long byteCount, long context) {
        return receive(RECEIVE_TAGGED, requireNonNull(peer, "peer"), tag, memory, byteOffset, byteCount, context);
    }

    @Override
    public final boolean tryReceiveTagged(Transfer transfer) {
        return receive(RECEIVE_TAGGED, transfer.tag(), transfer.ignore(), transfer);
    }

    private boolean send(long kind, Peer peer, long tag, Memory memory, long offset, long count, long context) {
        guard.enter();
        try {
            checks.checkOutgoing(kind, memory, offset, count);
            return (!operations.isTransmitQueueFull()
                            && dispatcher.trySend(
                                    peerTable.of(peer), kind | transmitDefaults, tag, memory, offset, count, context))
                    || refuse();
        } finally {
            leave();
        }
    }

    private boolean send(long kind, long tag, Transfer transfer) {
        guard.enter();
        try {
            long flags = checks.checkOutgoing(kind, transmitDefaults, transfer);
            Peer peer = PostChecks.destination(transfer);
            return (!operations.isTransmitQueueFull() && dispatcher.trySend(peerTable.of(peer), flags, tag, transfer))
                    || refuse();
        } finally {
            leave();
        }
    }

    private boolean receive(
            long kind, @Nullable Peer peer, long tag, Memory memory, long offset, long count, long context) {
        guard.enter();
        try {
            checks.checkReceive(kind, peer, memory, offset, count);
            if (!canReceive()) {
                return refuse();
            }
            Operation receive =
                    operations.open(kind | receiveDefaults, peer == null ? null : peerTable.of(peer), tag, context);
            receive.buffers.add(memory, offset, count);
            matcher.post(receive);
            return true;
        } finally {
            leave();
        }
    }

    private boolean receive(long kind, long tag, long ignore, Transfer transfer) {
        guard.enter();
        try {
            Peer peer = transfer.peer();
            long flags = checks.checkReceive(kind, receiveDefaults, peer, transfer);
            if (!canReceive()) {
                return refuse();
            }
            Operation receive =
                    operations.open(flags, peer == null ? null : peerTable.of(peer), tag, transfer.context());
            receive.ignore = ignore;
            receive.buffers.addAll(transfer.buffers());
            if (receive.is(Flags.RELEASE)) {
                matcher.postMulti(receive);
            } else {
                matcher.post(receive);
            }
            return true;
        } finally {
            leave();
        }
    }

    private boolean canReceive() {
        if (operations.size() >= maxReceives && matcher.postedCount() >= maxReceives) {
            Incidents.capReached("pending receives");
            return false;
        }
        return !operations.isReceiveQueueFull();
    }

    @Override
    public final boolean peek(Transfer filter, Envelope found) {
        return look(filter, false, requireNonNull(found, "found"));
    }

    @Override
    public final boolean claim(Transfer filter, Envelope found) {
        return look(filter, true, requireNonNull(found, "found"));
    }

    private boolean look(Transfer filter, boolean claim, Envelope found) {
        guard.enter();
        try {
            Peer peer = filter.peer();
            checks.checkReceive(RECEIVE_TAGGED, peer, Memory.NONE, 0, 0);
            step();
            return matcher.peek(filter.tag(), filter.ignore(), peer == null ? null : peerTable.of(peer), claim, found);
        } finally {
            leave();
        }
    }

    @Override
    public final boolean tryReceiveClaimed(Envelope claim, Transfer transfer) {
        guard.enter();
        try {
            long flags = checks.checkReceive(RECEIVE_TAGGED, receiveDefaults, null, transfer);
            if ((flags & Flags.RELEASE) != 0) {
                throw new IllegalArgumentException("a claimed message cannot go to a multi-receive buffer");
            }
            matcher.checkClaim(claim.ticket());
            if (operations.isReceiveQueueFull()) {
                return refuse();
            }
            Operation receive = operations.open(flags, null, 0, transfer.context());
            receive.buffers.addAll(transfer.buffers());
            matcher.postClaimed(receive, claim.ticket());
            return true;
        } finally {
            leave();
        }
    }

    @Override
    public final void discard(Envelope claim) {
        guard.enter();
        try {
            checks.checkOpen();
            matcher.checkClaim(claim.ticket());
            matcher.postClaimed(
                    operations.open(RECEIVE_TAGGED | Flags.SILENT | Flags.UNREPORTED, null, 0, 0), claim.ticket());
        } finally {
            leave();
        }
    }

    @Override
    public final boolean cancel(long context) {
        guard.enter();
        try {
            checks.checkOpen();
            return matcher.cancel(context);
        } finally {
            leave();
        }
    }
}
