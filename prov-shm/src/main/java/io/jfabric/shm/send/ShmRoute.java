package io.jfabric.shm.send;

import static java.util.Objects.requireNonNull;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.core.Flags;
import io.jfabric.core.LinkedQueue;
import io.jfabric.core.MappedRegion;
import io.jfabric.core.Operation;
import io.jfabric.core.PeerState;
import io.jfabric.core.Route;
import io.jfabric.core.TransportHost;
import io.jfabric.shm.layout.ShmLink;
import io.jfabric.shm.ring.ProtocolViolation;
import io.jfabric.spi.Failure;
import org.jspecify.annotations.Nullable;

/** The way to one peer. It dials on first use, and again after a link has ended, since a name can have a new owner. */
final class ShmRoute implements Route {
    private static final long INJECTED_WRITE = Flags.RMA | Flags.WRITE | Flags.INJECTED;

    private final Sender sender;
    private final TransportHost host;
    private final PeerState peer;
    private final LinkedQueue<Operation> backlog = new LinkedQueue<>();
    private @Nullable OutboundLink link;

    /** The kernel has asked for the dial to be tried again. */
    private boolean dialling;

    /** Set for good once either side has cut a link off: another would fare no better. */
    private @Nullable Failure refusal;

    /** The operations, and the runs of injected writes, that this route has and that have not ended. */
    private int pending;

    /** Whether the sender's progress visits this route. */
    boolean listed;

    ShmRoute(Sender sender, TransportHost host, PeerState peer) {
        this.sender = sender;
        this.host = host;
        this.peer = peer;
    }

    @Override
    public @Nullable Failure open() {
        return link != null && link.requests.isOpen() ? null : reopen();
    }

    private @Nullable Failure reopen() {
        linkEnded();
        return refusal != null || dialling ? refusal : dial();
    }

    /** The peer is held from the first try until the link ends. */
    private @Nullable Failure dial() {
        boolean held = dialling;
        try {
            link = sender.dial(this, peer.address());
            if (!held) {
                peer.hold();
            }
            dialling = link == null;
            if (!dialling) {
                host.contactMade(peer, ShmLink.PATH);
            }
            sender.list(this);
            offerLane();
            return null;
        } catch (FabricException e) {
            dialling = false;
            Failure failure = new Failure(e.errno(), String.valueOf(e.getMessage()));
            failAll(failure);
            if (held) {
                peer.release();
            }
            return failure;
        }
    }

    /** The lane is open while nothing waits that it would overtake. */
    private void offerLane() {
        peer.setLane(link != null && backlog.isEmpty() ? link.requests : null);
    }

    @Override
    public boolean tryQueue(Operation operation) {
        if (link != null && (!operation.is(Flags.SEND) || operation.is(Flags.DELIVERY))) {
            link.requests.receipts.reserve();
        }

        if (link == null || !backlog.isEmpty() || !link.tryStart(operation)) {
            if (operation.is(Flags.COPY)) {
                return false;
            }
            backlog.add(operation);
            offerLane();
        }
        countIn(); // last, in case the start throws; one that has ended at once has been counted out already
        return true;
    }

    @Override
    public boolean tryCancel(Operation send, Failure failure) {
        if (send.stage == Stage.REQUESTED) {
            requireNonNull(link).cancel(send);
        } else if (send.stage != Stage.QUEUED || !backlog.remove(send)) {
            return false;
        }
        offerLane();
        end(send, failure);
        return true;
    }

    @Override
    public boolean tryRelease(Operation operation) {
        if (operation.stage == Stage.OFFERED) {
            withdrawBuffers();
        }
        return true;
    }

    @Override
    public void disconnect(Failure failure) {
        if (link != null) {
            endLink(link, failure);
        } else if (dialling || refusal != null) {
            dialling = false;
            refusal = null;
            failAll(failure);
            peer.release();
        }
    }

    /** Counts in something that progress must see to its end. */
    void countIn() {
        if (++pending > 0) {
            sender.list(this);
        }
    }

    void countOut() {
        pending--;
    }

    @Override
    public @Nullable MappedRegion findMapping(long key) {
        return link == null ? null : link.findMapping(key);
    }

    boolean isBusy() {
        return pending > 0 || dialling;
    }

    boolean hasReplies() {
        return link != null && link.hasReplies();
    }

    /** Asks the receiver for a wake-up if it is waited for, and tells whether no other is needed. */
    boolean askForWakeUp() {
        return !isBusy() || (link != null && link.connection.askForWakeUp());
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
            return current.readReplies() + (backlog.isEmpty() ? 0 : flushBacklog(current)) + current.stream();
        } catch (ProtocolViolation e) {
            current.connection.refuse(String.valueOf(e.getMessage()));
            linkEnded();
            return 1;
        }
    }

    private int flushBacklog(OutboundLink current) {
        int count = 0;
        for (Operation first; (first = backlog.peek()) != null && current.tryStart(first); count++) {
            removeFirst();
        }
        return count;
    }

    private void removeFirst() {
        backlog.remove();
        if (backlog.isEmpty()) {
            offerLane();
        }
    }

    /** Returns the operation with an id that this side has kept. */
    Operation operation(int id) {
        return requireNonNull(host.findSend(peer, id));
    }

    void end(Operation send, @Nullable Failure failure) {
        host.endSend(send, failure);
        countOut();
    }

    /** Ends the first operation of the backlog. */
    void endFirst(@Nullable Failure failure) {
        Operation first = requireNonNull(backlog.peek());
        removeFirst();
        end(first, failure);
    }

    /** Fails an injected write that has no operation. */
    void failInject(Failure failure) {
        host.endInject(peer, INJECTED_WRITE, 0, 0, failure);
    }

    /** Ends some such writes well. */
    void endInjects(int count) {
        host.endInjects(peer, INJECTED_WRITE, count);
    }

    void withdrawBuffers() {
        if (link != null && pending > 0) {
            link.withdrawBuffers();
        }
    }

    /** Ends the link, if there is one, and the work that needed it. */
    void linkEnded() {
        if (link != null) {
            endLink(link, null);
        }
    }

    private void endLink(OutboundLink ended, @Nullable Failure cause) {
        link = null;
        offerLane();
        ended.retire();
        try {
            ended.readReplies(); // the receiver may have finished some sends before it went
        } catch (ProtocolViolation e) {
            ended.connection.refuse(String.valueOf(e.getMessage()));
        }
        Failure failure = cause == null ? reasonForEnd(ended) : cause;

        ended.requests.receipts.failInjects(failure);
        sender.hangUp(ended);
        failAll(failure);
        host.contactEnded(peer, failure);
        if (refusal == null) {
            peer.release();
        }
    }

    private Failure reasonForEnd(OutboundLink ended) {
        ended.connection.catchUp();
        String reason = ended.connection.refusal();
        if (reason == null) {
            if (ended.requests.hasUnreadCompletedSends() && sender.mayHaveOwner(peer.address(), ended)) {
                host.reportLostSends(
                        peer.address(),
                        new Failure(
                                Errno.ECONNRESET,
                                "completed sends to " + peer + " have not arrived: it has hung up or started afresh"));
            }
            return new Failure(Errno.ECONNRESET, peer + " has closed its endpoint or died, or has hung up");
        }
        refusal = new Failure(Errno.EPROTO, "the link to " + peer + " was cut off: " + reason);
        if (ended.requests.hasUnreadCompletedSends()) {
            host.reportLostSends(peer.address(), refusal); // nothing else would tell a program that waits for an answer
        }
        return refusal;
    }

    private void failAll(Failure failure) {
        while (!backlog.isEmpty()) {
            backlog.remove();
        }
        pending = 0;
        host.failSends(peer, failure);
        host.peerLost(peer, failure);
    }
}
