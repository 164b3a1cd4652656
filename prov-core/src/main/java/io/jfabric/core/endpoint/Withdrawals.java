package io.jfabric.core.endpoint;

import io.jfabric.Errno;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.core.EndpointTransport;
import io.jfabric.core.Flags;
import io.jfabric.core.Route;
import io.jfabric.core.completion.Guard;
import io.jfabric.core.matching.Matcher;
import io.jfabric.core.operation.DefaultPeerState;
import io.jfabric.core.operation.OperationPool;
import io.jfabric.core.operation.PeerTable;
import io.jfabric.core.operation.PooledOperation;
import io.jfabric.os.Scopes;
import io.jfabric.spi.Failure;

/** The calls by which a program takes its buffers back from a peer that does not do its part. */
final class Withdrawals {
    private static final Failure CANCELLED = new Failure(Errno.ECANCELED, "the send was cancelled");

    /** What takes the place of buffers that have gone back to the caller. */
    private static final Memory CLOSED = Memory.wrap(Scopes.closedSegment());

    private static final Failure ABORTED = new Failure(Errno.ECANCELED, "the operation was aborted");

    private final Guard guard;
    private final PostChecks checks;
    private final PeerTable peers;
    private final OperationPool operations;
    private final Matcher matcher;
    private final EndpointTransport transport;
    private final ProgressEngine progress;

    Withdrawals(
            Guard guard,
            PostChecks checks,
            PeerTable peers,
            OperationPool operations,
            Matcher matcher,
            EndpointTransport transport,
            ProgressEngine progress) {
        this.guard = guard;
        this.checks = checks;
        this.peers = peers;
        this.operations = operations;
        this.matcher = matcher;
        this.transport = transport;
        this.progress = progress;
    }

    boolean cancelSend(Peer to, long context) {
        return withdraw(to, context, false);
    }

    boolean abort(Peer to, long context) {
        return withdraw(to, context, true);
    }

    private boolean withdraw(Peer to, long context, boolean aborts) {
        guard.enter();
        try {
            checks.checkOpen();
            progress.step(); // the peer may have taken it
            DefaultPeerState peer = peers.of(to);
            peer.hold();
            try {
                PooledOperation operation = operations.findByContext(peer, context, !aborts);
                Failure failure = aborts ? ABORTED : CANCELLED;
                return operation != null
                        && (tryEndHeld(peer, operation, failure)
                                || peer.route().tryCancel(operation, failure)
                                || (aborts && tryDisown(peer, operation)));
            } finally {
                peer.release();
            }
        } finally {
            guard.leave();
        }
    }

    /** Ends an operation for its caller, and leaves the transport to finish it without the caller's buffers. */
    private boolean tryDisown(DefaultPeerState peer, PooledOperation operation) {
        if (!peer.route().tryRelease(operation)) {
            return false;
        }
        operation.buffers.replaceWith(CLOSED);
        if (operation.is(Flags.ATOMIC)) {
            operation.oneSided().compares.replaceWith(CLOSED);
            operation.oneSided().results.replaceWith(CLOSED);
        }
        operations.disown(operation, ABORTED);
        return true;
    }

    boolean abortReceive(long context) {
        guard.enter();
        try {
            checks.checkOpen();
            return matcher.cancel(context) || matcher.abort(context, ABORTED);
        } finally {
            guard.leave();
        }
    }

    private boolean tryEndHeld(DefaultPeerState peer, PooledOperation operation, Failure failure) {
        boolean held = operation.stage == PooledOperation.HELD;
        if (held) {
            peer.unhold(operation);
            operations.endSend(operation, failure);
        }
        return held;
    }

    void disconnect(Peer from) {
        guard.enter();
        try {
            checks.checkOpen();
            DefaultPeerState peer = peers.of(from);
            Failure failure = new Failure(Errno.ECANCELED, peer + " was disconnected");
            peer.hold();
            Route route = peer.routeIfChosen();
            if (route != null) {
                route.disconnect(failure);
            }
            transport.disconnect(peer, failure);
            for (PooledOperation operation : operations.pendingWith(peer)) {
                boolean _ = tryEndHeld(peer, operation, failure);
            }
            matcher.failDirectedAt(peer, Long.MAX_VALUE, failure);
            boolean _ = matcher.discardFrom(peer);
            peer.departure = null;
            peer.release();
            progress.step(); // in which a device gives back its requests
        } finally {
            guard.leave();
        }
    }
}
