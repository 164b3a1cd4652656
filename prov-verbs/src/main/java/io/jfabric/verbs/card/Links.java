package io.jfabric.verbs.card;

import static java.util.Objects.requireNonNull;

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

/** An endpoint's links: their bound, their share of the completion queue, and the ends of their requests. Only its thread calls this. */
final class Links {
    /** The links that one search for an idle one looks at. */
    private static final int SEARCH = 64;

    /** The ticks after which a link is probed although nothing waits for its peer. */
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
    private @Nullable Link[] all = new Link[2];

    private int[] freeIndices = new int[2];
    private int freeCount;
    private int made;
    private int hand;

    /** The requests of all links. Each may come to have a completion, since a flush spares none. */
    private int outstanding;

    /** Whether a link is broken, or has been refused a post. */
    private boolean needsRepair;

    Links(VerbsContext context, Switchboard switchboard, Beacon beacon, int inlineSize) {
        this.context = context;
        this.switchboard = switchboard;
        this.beacon = beacon;
        this.inlineSize = inlineSize;
        request = new SendRequest(context.pointer);
    }

    /** See {@link Device#post}. */
    boolean post(WorkRequest next) {
        Session session = (Session) requireNonNull(next.path);
        int lane = next.kind == Request.Kind.SEND ? Session.PACKETS : Session.RDMA;
        Link link = session.links[lane];
        link = link == null ? tryCall(session, lane) : link;
        if (link == null || !hasRoom(link)) {
            return false;
        }
        if (lane == Session.RDMA && requireNonNull(next.local).isClosed()) {
            return freed.add(next);
        }
        outstanding++;
        if (link.state == Link.State.OPEN || !switchboard.tryGather(link, next)) {
            if (link.post(next, outstanding >= VerbsSettings.SHARED_COMPLETIONS)) {
                sent.add(next);
            }
            needsRepair |= link.hasRefused();
        }
        return true;
    }

    private boolean hasRoom(Link link) {
        if (link.hasRoom() && (outstanding < VerbsSettings.SHARED_COMPLETIONS || link.outstanding() == 0)) {
            return true;
        }
        settle(link);
        return false;
    }

    /** Tells whether a request of either lane would be taken now. */
    boolean hasRoomFor(Session session) {
        Link packets = session.links[Session.PACKETS];
        Link rdma = session.links[Session.RDMA];
        return (packets == null || hasRoom(packets))
                && (rdma == null || hasRoom(rdma))
                && ((packets != null && rdma != null) || mayCall(session));
    }

    /** Tells whether there is room for another link, having closed an idle one of another session if need be. */
    private boolean mayCall(Session caller) {
        if (made - freeCount < context.settings.maxConnections()) {
            return true;
        }
        for (int looks = 0; looks < SEARCH; looks++) {
            hand = hand % made + 1;
            Link link = requireNonNull(all[hand]);
            if (link.isUsed || link.session.equals(caller)) {
                link.isUsed = false;
            } else if (tryClose(link)) {
                return true;
            }
        }
        return false;
    }

    private @Nullable Link tryCall(Session session, int lane) {
        if (session.failure != null || !mayCall(session)) {
            return null;
        }
        Link link;
        try {
            if (freeCount == 0 && made + 1 == all.length) {
                freeIndices = Arrays.copyOf(freeIndices, 2 * all.length);
                all = Arrays.copyOf(all, 2 * all.length);
            }
            int index = freeCount > 0 ? freeIndices[freeCount - 1] : made + 1;
            link = new Link(session, lane, index, request, beacon, context.settings.depth(), inlineSize);
        } catch (OutOfMemoryError e) {
            return null; // the request has its message id by now, so it must wait rather than be lost
        }
        made = Math.max(made, link.index);
        freeCount = Math.max(0, freeCount - 1);
        all[link.index] = link;
        switchboard.call(link);
        return link;
    }

    /** Closes a link that is idle, or else sees to it that it becomes so. */
    private boolean tryClose(Link link) {
        settle(link);
        boolean isIdle = link.state == Link.State.OPEN && link.outstanding() == 0;
        if (isIdle) {
            remove(link);
        }
        return isIdle;
    }

    private void remove(Link link) {
        switchboard.hangUp(link);
        all[link.index] = null;
        freeIndices[freeCount++] = link.index;
    }

    /** Sees to it that a completion comes for all that a link has posted. */
    private void settle(Link link) {
        if (link.state == Link.State.OPEN && link.outstanding() > 0) {
            probe(link);
        }
    }

    private void probe(Link link) {
        outstanding += link.probe() ? 1 : 0;
        needsRepair |= link.hasRefused();
    }

    /** Finds out whether a peer is there. The switchboard asks one whose link has been closed as idle. */
    void probe(Session session) {
        Link link = session.links[Session.PACKETS];
        if (link == null && !switchboard.hasMet(session)) {
            var _ = tryCall(session, Session.PACKETS);
        } else if (link != null && link.state == Link.State.OPEN) {
            probe(link);
        }
    }

    void tick() {
        for (int index = 1; index <= made; index++) {
            Link link = all[index];
            if (link == null || link.state != Link.State.OPEN || (link.isAskedToYield && tryClose(link))) {
                continue;
            }
            if (link.outstanding() > 0 || (++link.idleTicks >= IDLE_TICKS && link.lane == Session.PACKETS)) {
                probe(link);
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

    /** Takes the completion of a request. */
    void completed(long id, int status, int vendorError, Device.Listener listener) {
        int index = Link.indexIn(id);
        Link link = index <= made ? all[index] : null;
        if (link == null || (link.state != Link.State.OPEN && !switchboard.isOpen(link))) {
            return;
        }
        int before = link.countBefore(id);
        if (before < 0) {
            return;
        }
        if (status == 0) {
            finish(link, before + 1, null, listener);
            return;
        }
        link.state = Link.State.BROKEN;
        boolean endsAlone = link.lane == Session.RDMA && Diagnoses.blamesRequest(status);
        if (endsAlone) {
            needsRepair = true;
        } else {
            switchboard.end(
                    link.session, Diagnoses.ofConnection(status, vendorError, link.session.address(), context.port));
        }
        finish(link, before, null, listener);
        if (endsAlone) {
            finish(link, 1, Diagnoses.ofRequest(status, link.session.address()), listener);
        }
    }

    private void finish(Link link, int count, @Nullable Failure failure, Device.Listener listener) {
        for (int i = 0; i < count; i++) {
            WorkRequest next = link.take();
            outstanding--;
            if (next != null) {
                listener.finished(next, failure);
            }
        }
    }

    boolean needsRepair() {
        return needsRepair;
    }

    /** Connects again where one request has broken a link. The completion queue has been read to its end since. */
    void repair() {
        needsRepair = false;
        for (int index = 1; index <= made; index++) {
            Link link = all[index];
            if (link == null || link.session.failure != null) {
                continue;
            }
            if (link.state == Link.State.BROKEN) {
                link.takeFreed(freed);
                switchboard.call(link);
            } else if (link.state == Link.State.OPEN && link.hasRefused()) {
                switchboard.end(link.session, Diagnoses.cardFailed(context.port));
            }
        }
    }

    /** Stops the links of a session that has ended. The first request that the card then flushes shows how far each has come. */
    void stop(Session session) {
        for (Link link : session.links) {
            if (link != null && link.state == Link.State.OPEN && link.outstanding() > 0) {
                probe(link);
                switchboard.stop(link);
            }
        }
    }

    /** Tells whether the card has no more to say about the links of a session that has been stopped. */
    boolean hasSettled(Session session) {
        for (Link link : session.links) {
            if (link != null && link.state == Link.State.OPEN && link.outstanding() > 0 && !link.hasRefused()) {
                return false;
            }
        }
        return true;
    }

    /** Removes the links of a session that has ended, and fails their requests. */
    void abandon(Session session, Failure failure, Device.Listener listener) {
        for (Link link : session.links) {
            if (link != null) {
                remove(link);
                finish(link, link.outstanding(), failure, listener);
            }
        }
    }

    /** Returns the links that hold more than probes, and sees to it that their completions come. */
    List<Link> sending() {
        List<Link> busy = Stream.of(all)
                .filter(link -> link != null && link.isSending())
                .map(Objects::requireNonNull)
                .toList();
        busy.forEach(this::settle);
        return busy;
    }
}
