package io.jfabric.core.endpoint;

import io.jfabric.Envelope;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Ranges;
import io.jfabric.Transfer;
import io.jfabric.core.Flags;
import io.jfabric.core.Incidents;
import io.jfabric.core.completion.Guard;
import io.jfabric.core.matching.Matcher;
import io.jfabric.core.matching.UnexpectedMessage;
import io.jfabric.core.operation.CompletionWriter;
import io.jfabric.core.operation.DefaultPeerState;
import io.jfabric.core.operation.OperationPool;
import io.jfabric.core.operation.PeerTable;
import io.jfabric.core.operation.PooledOperation;
import io.jfabric.spi.Failure;
import org.jspecify.annotations.Nullable;

/** The posts of receives, tagged and untagged, and the calls that look at unexpected messages. */
final class ReceivePosts {
    private static final long TAGGED = Flags.RECEIVE | Flags.TAGGED;

    private final Guard guard;
    private final PostChecks checks;
    private final PeerTable peers;
    private final OperationPool operations;
    private final CompletionWriter writer;
    private final Matcher matcher;
    private final LostPeers losses;
    private final ProgressEngine progress;
    private final long defaults;
    private final long maxPending;

    ReceivePosts(
            Guard guard,
            PostChecks checks,
            PeerTable peers,
            OperationPool operations,
            CompletionWriter writer,
            Matcher matcher,
            LostPeers losses,
            ProgressEngine progress,
            long defaults,
            long maxPending) {
        this.guard = guard;
        this.checks = checks;
        this.peers = peers;
        this.operations = operations;
        this.writer = writer;
        this.matcher = matcher;
        this.losses = losses;
        this.progress = progress;
        this.defaults = defaults;
        this.maxPending = maxPending;
    }

    boolean receive(long kind, @Nullable Peer from, long tag, Memory memory, long offset, long count, long context) {
        guard.enter();
        try {
            checks.checkReceive(kind, from, memory, offset, count);
            if (!hasRoom()) {
                return progress.refuse();
            }
            DefaultPeerState peer = from == null ? null : peers.of(from);
            if (!tryPostSpare(kind, kind | defaults, peer, tag, 0, memory, offset, count, context)) {
                post(kind, peer, tag, memory, offset, count, context);
            }
            return true;
        } finally {
            guard.leave();
        }
    }

    /** The short path, which reuses the receive that has ended in the same place of the line. */
    private boolean tryPostSpare(
            long kind,
            long flags,
            @Nullable DefaultPeerState peer,
            long tag,
            long ignore,
            Memory memory,
            long offset,
            long count,
            long context) {
        if (!isPlain(flags) || (peer != null && !peer.isInContact())) {
            return false;
        }
        PooledOperation spare = matcher.tryPostSpare(kind);
        if (spare != null) {
            operations.start(spare, flags, peer, tag, context);
            spare.ignore = ignore;
            spare.setBuffer(memory, offset, count);
        }
        return spare != null;
    }

    private void post(
            long kind,
            @Nullable DefaultPeerState peer,
            long tag,
            Memory memory,
            long offset,
            long count,
            long context) {
        UnexpectedMessage message = prepare(kind, tag, 0, peer, false);
        matcher.post(open(kind | defaults, peer, tag, memory, offset, count, context), message);
    }

    boolean receive(long kind, long tag, long ignore, Transfer transfer) {
        guard.enter();
        try {
            Peer from = transfer.peer();
            long flags = checks.checkReceive(kind, defaults, from, transfer);
            if (!hasRoom()) {
                return progress.refuse();
            }
            DefaultPeerState peer = from == null ? null : peers.of(from);
            Ranges<Memory> buffers = transfer.buffers();
            long context = transfer.context();
            if (buffers.size() == 1
                    && tryPostSpare(
                            kind,
                            flags,
                            peer,
                            tag,
                            ignore,
                            buffers.get(0),
                            buffers.byteOffset(0),
                            buffers.byteCount(0),
                            context)) {
                return true;
            }
            boolean multi = (flags & Flags.RELEASE) != 0;
            UnexpectedMessage message = prepare(kind, tag, ignore, peer, multi);
            PooledOperation receive = buffers.size() == 1
                    ? open(flags, peer, tag, buffers.get(0), buffers.byteOffset(0), buffers.byteCount(0), context)
                    : operations.open(flags, peer, tag, context, buffers);
            receive.ignore = ignore;
            if (multi) {
                matcher.postMulti(receive);
            } else {
                matcher.post(receive, message);
            }
            return true;
        } finally {
            guard.leave();
        }
    }

    private boolean hasRoom() {
        if (operations.capacity() >= maxPending && matcher.postedCount() >= maxPending) {
            Incidents.capReached("pending receives");
            return false;
        }
        return !writer.isReceiveQueueFull();
    }

    /** A receive into one buffer is plain, and so can take the short path, if it makes exactly one entry. */
    private static boolean isPlain(long flags) {
        return (flags & (Flags.SILENT | Flags.RELEASE)) == 0;
    }

    /** Opens a receive into one buffer. */
    private PooledOperation open(
            long flags,
            @Nullable DefaultPeerState peer,
            long tag,
            Memory memory,
            long offset,
            long count,
            long context) {
        PooledOperation receive = operations.open(flags, peer, tag, context);
        if (isPlain(flags)) {
            receive.setBuffer(memory, offset, count);
        } else {
            receive.buffers.add(memory, offset, count);
        }
        return receive;
    }

    /** Does what {@link Matcher#prepare} does, and watches the peer if the receive is going to wait for it. */
    private @Nullable UnexpectedMessage prepare(
            long kind, long tag, long ignore, @Nullable DefaultPeerState peer, boolean multi) {
        UnexpectedMessage message = matcher.prepare(kind, tag, ignore, peer);
        if (peer == null || (message != null && !multi)) {
            return message;
        }
        watch(peer);
        return matcher.prepare(kind, tag, ignore, peer); // again, since watching may have delivered something
    }

    /** Sees to it that the receive which is about to be directed at a peer fails if that is gone, or goes. */
    private void watch(DefaultPeerState peer) {
        peer.hold();
        try {
            Failure failure = peer.route().open();
            if (failure != null) {
                losses.addWithNextReceive(peer, failure);
            }
        } finally {
            peer.releaseToOperation();
        }
    }

    boolean peek(Transfer filter, boolean claim, Envelope found) {
        guard.enter();
        try {
            Peer from = filter.peer();
            checks.checkReceive(TAGGED, from, Memory.NONE, 0, 0);
            progress.step();
            return matcher.peek(filter.tag(), filter.ignore(), from == null ? null : peers.of(from), claim, found);
        } finally {
            guard.leave();
        }
    }

    boolean probe(Transfer filter) {
        guard.enter();
        try {
            Peer from = filter.peer();
            checks.checkReceive(TAGGED, from, Memory.NONE, 0, 0);
            if (!hasRoom()) {
                return progress.refuse();
            }
            DefaultPeerState peer = from == null ? null : peers.of(from);
            UnexpectedMessage message = prepare(TAGGED | Flags.PROBE, filter.tag(), filter.ignore(), peer, false);
            PooledOperation probe = operations.open(TAGGED | Flags.PROBE, peer, filter.tag(), filter.context());
            probe.ignore = filter.ignore();
            matcher.post(probe, message);
            return true;
        } finally {
            guard.leave();
        }
    }

    boolean receiveClaimed(Envelope claim, Transfer transfer) {
        guard.enter();
        try {
            long flags = checks.checkReceive(TAGGED, defaults, null, transfer);
            if ((flags & Flags.RELEASE) != 0) {
                throw new IllegalArgumentException("a claimed message cannot go to a multi-receive buffer");
            }
            matcher.checkClaim(claim.ticket());
            if (writer.isReceiveQueueFull()) {
                return progress.refuse();
            }
            matcher.postClaimed(
                    operations.open(flags, null, 0, transfer.context(), transfer.buffers()), claim.ticket());
            return true;
        } finally {
            guard.leave();
        }
    }

    void discard(Envelope claim) {
        guard.enter();
        try {
            checks.checkOpen();
            matcher.checkClaim(claim.ticket());
            matcher.postClaimed(operations.open(TAGGED | Flags.SILENT | Flags.UNREPORTED, null, 0, 0), claim.ticket());
        } finally {
            guard.leave();
        }
    }

    boolean cancel(long context) {
        guard.enter();
        try {
            checks.checkOpen();
            return matcher.cancel(context);
        } finally {
            guard.leave();
        }
    }
}
