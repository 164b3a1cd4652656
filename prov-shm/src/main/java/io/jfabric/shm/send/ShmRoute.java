package io.jfabric.shm.send;

import static java.util.Objects.requireNonNull;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.RemoteRegion;
import io.jfabric.hmem.IoCursor;
import io.jfabric.provider.Failure;
import io.jfabric.provider.Flags;
import io.jfabric.provider.Incidents;
import io.jfabric.provider.MappedRegion;
import io.jfabric.provider.Operation;
import io.jfabric.provider.OperationQueue;
import io.jfabric.provider.Region;
import io.jfabric.provider.Route;
import io.jfabric.provider.operation.OperationPool;
import io.jfabric.provider.operation.PeerState;
import io.jfabric.shm.layout.Link;
import io.jfabric.shm.ring.ProtocolViolation;
import org.jspecify.annotations.Nullable;

/**
 * The way to one peer. It dials on first use, and again after a link has ended, since a name can have a new owner.
 */
final class ShmRoute implements Route {
    private static final long INJECTED_WRITE = Flags.RMA | Flags.WRITE | Flags.INJECTED;

    private final Sender sender;
    private final OperationPool operations;
    private final PeerState remote;
    private final OperationQueue backlog = new OperationQueue();

    private @Nullable OutboundLink link;

    /** The kernel has asked for the dial to be tried again. */
    private boolean dialling;

    /** Set for good once either side has cut a link off: another would fare no better. */
    private @Nullable Failure refusal;

    /** The operations that have been queued and have not ended. */
    private int pending;

    /** How many of those have no {@link Operation}. */
    private int injects;

    /** Whether the sender's progress visits this route. */
    boolean listed;

    ShmRoute(Sender sender, OperationPool operations, PeerState remote) {
        this.sender = sender;
        this.operations = operations;
        this.remote = remote;
    }

    @Override
    public @Nullable Failure open() {
        return link != null && link.isOpen() ? null : reopen();
    }

    private @Nullable Failure reopen() {
        remote.hold();
        try {
            linkEnded();
            if (refusal != null || dialling) {
                return refusal;
            }
            remote.hold(); // until the link ends
            return dial();
        } finally {
            remote.release();
        }
    }

    private @Nullable Failure dial() {
        try {
            link = sender.dial(this, remote);
            dialling = link == null;
            sender.list(this);
            return null;
        } catch (FabricException e) {
            dialling = false;
            Failure failure = new Failure(e.errno(), String.valueOf(e.getMessage()));
            failAll(failure);
            remote.release();
            return failure;
        }
    }

    @Override
    public boolean trySendNow(long flags, long tag, long data, Memory memory, long byteOffset, long byteCount) {
        return link != null
                && (flags & Flags.DELIVERY) == 0
                && backlog.isEmpty()
                && link.tryEager(flags, tag, data, memory, byteOffset, byteCount);
    }

    @Override
    public boolean trySendNow(long flags, long tag, long data, IoCursor buffers) {
        return link != null
                && (flags & Flags.DELIVERY) == 0
                && backlog.isEmpty()
                && link.tryEager(flags, tag, data, buffers);
    }

    @Override
    public boolean tryWriteNow(
            long flags, RemoteRegion region, long at, Memory memory, long byteOffset, long byteCount) {
        if (link == null
                || !link.isOpen()
                || !backlog.isEmpty()
                || (region.traits() & Region.MAPPABLE) != 0
                || !link.accesses.tryInject(region, at, memory, byteOffset, (int) byteCount)) {
            return false;
        }
        operations.openInject(remote, INJECTED_WRITE);
        pending++;
        injects++;
        sender.list(this);
        return true;
    }

    /** Ends the oldest write of {@link #tryWriteNow}. */
    void endInject(@Nullable Failure failure) {
        pending--;
        injects--;
        operations.endInject(remote, INJECTED_WRITE, failure);
    }

    @Override
    public boolean tryQueue(Operation operation) {
        pending++;
        if (link == null || !backlog.isEmpty() || !link.tryStart(operation)) {
            if (operation.is(Flags.COPY)) {
                pending--;
                return false;
            }
            backlog.add(operation);
        }
        if (pending > 0) {
            sender.list(this);
        }
        return true;
    }

    @Override
    public @Nullable MappedRegion findMapping(long key) {
        return link == null ? null : link.findMapping(key);
    }

    @Override
    public void watch() {
        Failure failure = open();
        if (failure != null && remote.hasOperations()) {
            sender.lost(remote, failure);
        }
    }

    boolean isBusy() {
        return pending > 0 || dialling;
    }

    /** Returns the link, or {@code null} while it is being dialled. */
    @Nullable
    Link link() {
        return link == null ? null : link.connection.link();
    }

    int progress() {
        if (dialling) {
            dial();
        }
        OutboundLink current = link;
        if (current == null || pending == 0) {
            return 0;
        }
        try {
            return current.readReplies() + flushBacklog(current) + current.stream();
        } catch (ProtocolViolation e) {
            current.connection.refuse(String.valueOf(e.getMessage()));
            linkEnded();
            return 1;
        }
    }

    private int flushBacklog(OutboundLink current) {
        int count = 0;
        for (Operation first; (first = backlog.peek()) != null && current.tryStart(first); count++) {
            backlog.remove();
        }
        return count;
    }

    boolean owns(Operation operation) {
        return operation.remote == remote
                && (operation.flags & Flags.OUTGOING) != 0
                && operation.stage != Operation.HELD;
    }

    void end(Operation send, @Nullable Failure failure) {
        pending--;
        operations.endSend(send, failure);
    }

    /** Ends the first operation of the backlog. */
    void endFirst(@Nullable Failure failure) {
        Operation first = requireNonNull(backlog.peek());
        backlog.remove();
        end(first, failure);
    }

    void withdrawBuffers() {
        if (link != null && pending > 0) {
            link.withdrawBuffers();
        }
    }

    /** Ends the link, if there is one, and the work that needed it. */
    void linkEnded() {
        OutboundLink ended = link;
        if (ended == null) {
            return;
        }
        link = null;
        ended.retire();
        try {
            ended.readReplies(); // the receiver may have finished some sends before it went
        } catch (ProtocolViolation e) {
            ended.connection.refuse(String.valueOf(e.getMessage()));
        }
        Failure failure = reasonForEnd(ended);
        Incidents.peerLost(remote.address(), failure.message());
        sender.hangUp(ended);
        failAll(failure);
        if (refusal == null) {
            remote.release();
        }
    }

    private Failure reasonForEnd(OutboundLink ended) {
        ended.connection.catchUp();
        String reason = ended.connection.refusal();
        if (reason == null) {
            return new Failure(Errno.ECONNRESET, remote + " has closed its endpoint or died");
        }
        refusal = new Failure(Errno.EPROTO, "the link to " + remote + " was cut off: " + reason);
        if (ended.hasUnreadCompletedSends()) {
            // Their sends have completed, so nothing else would tell a program that waits for an answer.
            operations.endSendAtOnce(Flags.SEND | Flags.INJECT, 0, 0, 0, refusal);
        }
        return refusal;
    }

    private void failAll(Failure failure) {
        while (!backlog.isEmpty()) {
            backlog.remove();
        }
        while (injects > 0) {
            endInject(failure);
        }
        if (pending > 0) {
            operations.pending(this::owns).forEach(send -> end(send, failure));
        }
        if (remote.hasOperations()) {
            sender.lost(remote, failure);
        }
    }
}
