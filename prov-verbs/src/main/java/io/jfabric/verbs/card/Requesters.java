package io.jfabric.verbs.card;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.core.LinkedQueue;
import io.jfabric.net.builtin.WorkRequest;
import io.jfabric.net.device.Device;
import io.jfabric.net.device.Request;
import io.jfabric.spi.Failure;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An endpoint's requesters: their bound, their share of the completion queue, and the ends of their requests. Only its thread calls this. */
final class Requesters {
    /** The requesters that one search for an idle one looks at. */
    private static final int SEARCH = 64;

    /** The ticks after which a requester is probed although nothing waits for its peer. */
    private static final int IDLE_TICKS = 20;

    private final VerbsContext context;
    private final Switchboard switchboard;
    private final SendRequest request;
    private final Beacon beacon;
    private final int inlineSize;

    /** The packets that the card has copied. */
    private final Queue<WorkRequest> sent = new LinkedQueue<>();

    private final Queue<WorkRequest> freed = new LinkedQueue<>();

    /** By their indices, from 1 to {@link #made}. */
    private @Nullable Requester[] all = new Requester[2];

    private int[] freeIndices = new int[2];
    private int freeCount;
    private int made;
    private int hand;

    /** The requests of all requesters. Each may come to have a completion, since a flush spares none. */
    private int outstanding;

    /** Whether a requester is broken, or has been refused a post. */
    private boolean needsRepair;

    Requesters(VerbsContext context, Switchboard switchboard, Beacon beacon, int inlineSize) {
        this.context = context;
        this.switchboard = switchboard;
        this.beacon = beacon;
        this.inlineSize = inlineSize;
        request = new SendRequest(context.pointer);
    }

    /** See {@link Device#post}. */
    boolean post(WorkRequest next) {
        VerbsSession session = (VerbsSession) requireNonNull(next.path);
        int lane = next.kind == Request.Kind.SEND ? VerbsSession.PACKETS : VerbsSession.RDMA;
        Requester requester = session.requesters[lane];
        requester = requester == null ? tryCall(session, lane) : requester;
        if (requester == null || !hasRoom(requester)) {
            return false;
        }
        if (lane == VerbsSession.RDMA && requireNonNull(next.local).isClosed()) {
            return freed.add(next);
        }
        outstanding++;
        if (requester.state == Requester.State.OPEN || !switchboard.tryGather(requester, next)) {
            if (requester.post(next, outstanding >= VerbsSettings.SHARED_COMPLETIONS)) {
                sent.add(next);
            }
            needsRepair |= requester.hasRefused();
        }
        return true;
    }

    private boolean hasRoom(Requester requester) {
        if (requester.hasRoom() && (outstanding < VerbsSettings.SHARED_COMPLETIONS || requester.outstanding() == 0)) {
            return true;
        }
        settle(requester);
        return false;
    }

    /** Tells whether a request of either lane would be taken now. */
    boolean hasRoomFor(VerbsSession session) {
        Requester packets = session.requesters[VerbsSession.PACKETS];
        Requester rdma = session.requesters[VerbsSession.RDMA];
        return (packets == null || hasRoom(packets))
                && (rdma == null || hasRoom(rdma))
                && ((packets != null && rdma != null) || mayCall(session));
    }

    /** Tells whether there is room for another requester, having closed an idle one of another session if need be. */
    private boolean mayCall(VerbsSession caller) {
        if (made - freeCount < context.settings.maxConnections()) {
            return true;
        }
        for (int looks = 0; looks < SEARCH; looks++) {
            hand = hand % made + 1;
            Requester requester = requireNonNull(all[hand]);
            if (requester.isUsed || requester.session.equals(caller)) {
                requester.isUsed = false;
            } else if (tryClose(requester)) {
                return true;
            }
        }
        return false;
    }

    private @Nullable Requester tryCall(VerbsSession session, int lane) {
        if (session.failure != null || !mayCall(session)) {
            return null;
        }
        Requester requester;
        try {
            if (freeCount == 0 && made + 1 == all.length) {
                freeIndices = Arrays.copyOf(freeIndices, 2 * all.length);
                all = Arrays.copyOf(all, 2 * all.length);
            }
            int index = freeCount > 0 ? freeIndices[freeCount - 1] : made + 1;
            requester = new Requester(session, lane, index, request, beacon, context.settings.depth(), inlineSize);
        } catch (OutOfMemoryError e) {
            return null; // the request has its message id by now, so it must wait rather than be lost
        }
        made = Math.max(made, requester.index);
        freeCount = Math.max(0, freeCount - 1);
        all[requester.index] = requester;
        switchboard.call(requester);
        return requester;
    }

    /** Closes a requester that is idle, or else sees to it that it becomes so. */
    private boolean tryClose(Requester requester) {
        settle(requester);
        boolean isIdle = requester.state == Requester.State.OPEN && requester.outstanding() == 0;
        if (isIdle) {
            remove(requester);
        }
        return isIdle;
    }

    private void remove(Requester requester) {
        switchboard.hangUp(requester);
        all[requester.index] = null;
        freeIndices[freeCount++] = requester.index;
    }

    /** Sees to it that a completion comes for all that a requester has posted. */
    private void settle(Requester requester) {
        if (requester.state == Requester.State.OPEN && requester.outstanding() > 0) {
            probe(requester);
        }
    }

    private void probe(Requester requester) {
        outstanding += requester.probe() ? 1 : 0;
        needsRepair |= requester.hasRefused();
    }

    /** Finds out whether a peer is there. The switchboard asks one whose requester has been closed as idle. */
    void probe(VerbsSession session) {
        Requester requester = session.requesters[VerbsSession.PACKETS];
        if (requester == null && !switchboard.hasMet(session)) {
            var _ = tryCall(session, VerbsSession.PACKETS);
        } else if (requester != null && requester.state == Requester.State.OPEN) {
            probe(requester);
        }
    }

    void tick() {
        for (int index = 1; index <= made; index++) {
            Requester requester = all[index];
            if (requester == null
                    || requester.state != Requester.State.OPEN
                    || (requester.isAskedToYield && tryClose(requester))) {
                continue;
            }
            if (requester.outstanding() > 0
                    || (++requester.idleTicks >= IDLE_TICKS && requester.lane == VerbsSession.PACKETS)) {
                probe(requester);
            }
        }
    }

    /** Gives back the requests that have ended without a completion. */
    int giveBack(Device.Listener listener) {
        int count = 0;
        for (WorkRequest next; (next = sent.poll()) != null; count++) {
            listener.finished(next, null);
        }
        for (WorkRequest next; (next = freed.poll()) != null; count++) {
            listener.finished(next, Diagnoses.FREED);
        }
        return count;
    }

    /** Tells whether the next poll has work here, whatever the card does. */
    boolean hasWork() {
        return !sent.isEmpty() || !freed.isEmpty() || needsRepair;
    }

    /** Takes the completion of a request. If this runs out of heap, it can be called again. */
    void completed(long id, int status, int vendorError, Device.Listener listener) {
        int index = Requester.indexIn(id);
        Requester requester = index <= made ? all[index] : null;
        if (requester == null || (requester.state != Requester.State.OPEN && !switchboard.isOpen(requester))) {
            return;
        }
        int before = requester.countBefore(id);
        if (before < 0) {
            return;
        }
        if (status == 0) {
            finish(requester, before + 1, null, listener);
            return;
        }
        finish(requester, before, null, listener);
        Address peer = requester.session.address();
        if (requester.lane == VerbsSession.RDMA && Diagnoses.blamesRequest(status)) {
            Failure failure = Diagnoses.ofRequest(status, peer);
            requester.state = Requester.State.BROKEN;
            needsRepair = true;
            finish(requester, 1, failure, listener);
        } else {
            switchboard.end(requester.session, Diagnoses.ofConnection(status, vendorError, peer, context.port));
            requester.state = Requester.State.BROKEN;
        }
    }

    private void finish(Requester requester, int count, @Nullable Failure failure, Device.Listener listener) {
        for (int i = 0; i < count; i++) {
            WorkRequest next = requester.take();
            outstanding--;
            if (next != null) {
                listener.finished(next, failure);
            }
        }
    }

    boolean needsRepair() {
        return needsRepair;
    }

    /** Connects again where one request has broken a requester. The completion queue has been read to its end since. */
    void repair() {
        for (int index = 1; index <= made; index++) {
            Requester requester = all[index];
            if (requester == null || requester.session.failure != null) {
                continue;
            }
            if (requester.state == Requester.State.BROKEN) {
                requester.takeFreed(freed);
                switchboard.call(requester);
            } else if (requester.state == Requester.State.OPEN && requester.hasRefused()) {
                switchboard.end(requester.session, Diagnoses.cardFailed(context.port));
            }
        }
        needsRepair = false;
    }

    /** Stops the requesters of a session that has ended. The first request that the card then flushes shows how far each has come. */
    void stop(VerbsSession session) {
        for (Requester requester : session.requesters) {
            if (requester != null && requester.state == Requester.State.OPEN && requester.outstanding() > 0) {
                probe(requester);
                switchboard.stop(requester);
            }
        }
    }

    /** Tells whether the card has no more to say about the requesters of a session that has been stopped. */
    boolean hasSettled(VerbsSession session) {
        for (Requester requester : session.requesters) {
            if (requester != null
                    && requester.state == Requester.State.OPEN
                    && requester.outstanding() > 0
                    && !requester.hasRefused()) {
                return false;
            }
        }
        return true;
    }

    /** Removes the requesters of a session that has ended, and fails their requests. */
    void abandon(VerbsSession session, Failure failure, Device.Listener listener) {
        for (Requester requester : session.requesters) {
            if (requester != null) {
                remove(requester);
                finish(requester, requester.outstanding(), failure, listener);
            }
        }
    }

    /** Returns the requesters that hold more than probes, and sees to it that their completions come. */
    List<Requester> sending() {
        List<Requester> busy = Stream.of(all)
                .filter(requester -> requester != null && requester.isSending())
                .map(Objects::requireNonNull)
                .toList();
        busy.forEach(this::settle);
        return busy;
    }
}
