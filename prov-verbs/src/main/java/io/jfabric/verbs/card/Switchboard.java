package io.jfabric.verbs.card;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.core.LinkedQueue;
import io.jfabric.net.builtin.WorkRequest;
import io.jfabric.os.Linux;
import io.jfabric.os.OsException;
import io.jfabric.spi.Failure;
import io.jfabric.verbs.card.Notice.Kind;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's sessions, and the making of their connections. That runs on the domain's thread, so neither program need poll for it.
 * Whatever the engine must be told waits here until the endpoint's next poll.
 */
final class Switchboard {
    private static final Duration RESEND_STEP = Duration.ofMillis(100);
    private static final long FIRST_RESEND_NANOS = 200_000_000;
    private static final long LONGEST_RESEND_NANOS = 1_000_000_000;
    private static final Duration SWEEP = Duration.ofSeconds(1);

    /** The silence after which a peer without a connection is asked whether it is still there. */
    private static final long SILENCE_NANOS = 10_000_000_000L;

    private static final int MAX_DEAD_ENDS = 3;

    private final VerbsContext context;
    private final Address address;
    private final QueuePairs queuePairs;
    private final Inbounds inbounds;
    private final Outbox outbox;
    private final SendRequest request;
    private final Runnable wake;
    private final Runnable callSoon;
    private final Runnable callLater;
    private final Runnable sweepLater;

    private final Sessions sessions = new Sessions();
    private final LinkedQueue<Link> calling = new LinkedQueue<>();
    private int lastGeneration;
    private @Nullable Failure breakdown;
    private boolean isClosed;

    /** Whether a session has ended, or a receiving end waits to be destroyed. */
    private volatile boolean hasChores;

    Switchboard(VerbsContext context, Address address, QueuePairs queuePairs, Datagrams datagrams, Runnable wake) {
        this.context = context;
        this.address = address;
        this.queuePairs = queuePairs;
        this.wake = wake;
        inbounds = new Inbounds(queuePairs, context.settings.maxConnections());
        outbox = new Outbox(context.loop, datagrams, this::deadEnd);
        request = new SendRequest(context.pointer);
        callSoon = context.loop.timer(Duration.ZERO, this::makeCalls);
        callLater = context.loop.timer(RESEND_STEP, this::makeCalls);
        sweepLater = context.loop.timer(SWEEP, this::sweep);
    }

    /** Returns the oldest session with a peer that the engine may still know, or a new one. */
    synchronized Session sessionWith(Address peer) {
        Session oldest = sessions.oldestWith(peer);
        if (oldest != null) {
            return oldest;
        }
        if (breakdown != null || sessions.hasGone(peer)) {
            throw new FabricException(
                    Errno.ECONNREFUSED, (breakdown == null ? Diagnoses.closed(peer) : breakdown).message());
        }
        return begin(peer);
    }

    private Session begin(Address peer) {
        sweepLater.run();
        return sessions.begin(peer);
    }

    private void send(Session to, Kind kind, int lane, int serial, Notice.Terms terms) {
        outbox.add(to.address(), new Notice(kind, address, to.number, to.peersNumber, lane, serial, terms));
    }

    private void send(Session to, Kind kind) {
        send(to, kind, 0, 0, Notice.Terms.NONE);
    }

    /** Starts to connect a link that is new or broken. */
    synchronized void call(Link link) {
        destroyQueuePair(link);
        link.session.links[link.lane] = link;
        link.serial = ++link.session.calls;
        link.calledAt = sessions.now();
        link.nextCallAt = link.calledAt;
        link.beginCall(++lastGeneration);
        calling.add(link);
        callSoon.run();
    }

    /** Gives a link a request to post later, unless it is open by now. */
    synchronized boolean tryGather(Link link, WorkRequest next) {
        if (link.state == Link.State.OPEN) {
            return false;
        }
        link.add(next);
        return true;
    }

    /** Tells whether a link is open, once the domain's thread has finished opening it. */
    synchronized boolean isOpen(Link link) {
        return link.state == Link.State.OPEN;
    }

    synchronized boolean hasMet(Session session) {
        return session.peersNumber != 0;
    }

    synchronized void stop(Link link) {
        queuePairs.stop(link.queuePair);
    }

    /** Closes a link that is idle, or whose session has ended. */
    synchronized void hangUp(Link link) {
        Session session = link.session;
        calling.remove(link);
        destroyQueuePair(link);
        session.links[link.lane] = null;
        session.heardAt = sessions.now();
        if (session.failure == null) {
            send(session, Kind.CLOSE, link.lane, link.serial, Notice.Terms.NONE);
        }
    }

    private void destroyQueuePair(Link link) {
        if (link.queuePair != 0) {
            queuePairs.destroy(link.queuePair);
            link.queuePair = 0;
        }
    }

    /** Makes the calls that are due. Each pause is about as long as the call has lasted. */
    private synchronized void makeCalls() {
        long now = sessions.now();
        for (Link link : isClosed ? List.<Link>of() : List.copyOf(calling)) {
            long waited = now - link.calledAt;
            if (link.session.failure != null) {
                calling.remove(link);
            } else if (waited > context.settings.patience().toNanos()) {
                giveUpOn(link.session);
            } else if (now - link.nextCallAt >= 0) {
                long pause = Math.clamp(waited, FIRST_RESEND_NANOS, LONGEST_RESEND_NANOS);
                link.nextCallAt = now + pause / 2 + Math.floorMod(Linux.randomLong(), pause);
                makeCall(link);
            }
        }
        if (!calling.isEmpty() && !isClosed) {
            callLater.run();
        }
    }

    private void makeCall(Link link) {
        try {
            if (link.queuePair == 0) {
                link.queuePair = queuePairs.createSender(link.lane);
                link.terms = queuePairs.termsOf(link.queuePair);
            }
            send(link.session, Kind.CALL, link.lane, link.serial, link.terms);
        } catch (OsException e) {
            end(link.session, Diagnoses.cannotConnect(context.port.name(), link.session.address(), e));
        }
    }

    private void giveUpOn(Session silent) {
        end(
                silent,
                Diagnoses.unreachable(
                        silent.address(),
                        context.port,
                        "no answer in " + context.settings.patience().toSeconds() + " s"));
    }

    private synchronized void deadEnd(Address peer, OsException cause) {
        Session session = sessions.latestWith(peer);
        if (session != null && ++session.deadEnds >= MAX_DEAD_ENDS) {
            end(session, Diagnoses.unreachable(peer, context.port, String.valueOf(cause.getMessage())));
        }
    }

    /** Asks after the peers that no link watches, and for the connections past the bound. */
    private synchronized void sweep() {
        if (isClosed) {
            return;
        }
        for (Session session : sessions.live()) {
            long unanswered = sessions.now() - session.heardAt - SILENCE_NANOS;
            if (session.peersNumber == 0 || session.links[Session.PACKETS] != null || unanswered < 0) {
                continue;
            }
            if (unanswered > context.settings.patience().toNanos()) {
                giveUpOn(session);
            } else {
                send(session, Kind.PING);
            }
        }
        inbounds.surplus().forEach(idle -> send(idle.session, Kind.YIELD, idle.lane, idle.serial, Notice.Terms.NONE));
        noteChores();
        if (!sessions.isEmpty() || inbounds.hasRetired()) {
            sweepLater.run();
        }
    }

    /** Takes a datagram, on the domain's thread. */
    void take(byte[] datagram) {
        Notice.open(datagram, address).ifPresent(this::take);
    }

    private synchronized void take(Notice notice) {
        if (isClosed || breakdown != null) {
            return;
        }
        if (notice.kind() == Kind.BYE) {
            takeBye(notice.sender());
            return;
        }
        Session session = sessionOf(notice);
        if (session == null) {
            return;
        }
        session.peersNumber = notice.session();
        session.heardAt = sessions.now();
        session.deadEnds = 0;
        Link link = session.links[notice.lane()];
        link = link != null && link.serial == notice.serial() ? link : null;
        switch (notice.kind()) {
            case CALL -> answer(session, notice);
            case ACCEPT, REFUSE -> takeAnswer(link, notice);
            case CLOSE -> inbounds.retireUpTo(session, notice.lane(), notice.serial());
            case YIELD -> {
                if (link == null) {
                    send(
                            session,
                            Kind.CLOSE,
                            notice.lane(),
                            notice.serial(),
                            Notice.Terms.NONE); // the first has been lost
                } else {
                    link.isAskedToYield = true;
                }
            }
            case PING -> send(session, Kind.PONG);
            case RESET -> endQuietly(session, Diagnoses.hungUp(session.address()));
            case LEAVING -> session.isPeerLeaving = true;
            case PONG, BYE -> {}
        }
        noteChores();
    }

    private void takeBye(Address peer) {
        sessions.markGone(peer);
        Session session = sessions.latestWith(peer);
        if (session != null) {
            session.isPeerLeaving = true;
            endQuietly(session, Diagnoses.closed(peer));
        }
    }

    /** Returns the live session that a notice belongs to, which a first call begins. The sender of any other is told if it waits. */
    private @Nullable Session sessionOf(Notice notice) {
        Session latest = sessions.latestWith(notice.sender());
        long known = latest == null ? 0 : latest.peersNumber;
        boolean fitsOurs = notice.peersSession() == 0 || (latest != null && notice.peersSession() == latest.number);
        boolean isFirstCall = notice.kind() == Kind.CALL && notice.peersSession() == 0;
        if (latest != null && latest.failure == null && fitsOurs) {
            if (notice.session() == known || (known == 0 && (isFirstCall || notice.peersSession() != 0))) {
                return latest;
            }
            if (known != 0 && notice.session() > known) {
                endQuietly(latest, Diagnoses.hungUp(latest.address()));
            }
        }
        if (isFirstCall && notice.session() > known && !sessions.hasGone(notice.sender())) {
            return begin(notice.sender());
        }
        if (notice.kind() == Kind.CALL || notice.kind() == Kind.PING || notice.kind() == Kind.ACCEPT) {
            outbox.add(
                    notice.sender(),
                    new Notice(Kind.RESET, address, notice.peersSession(), notice.session(), 0, 0, Notice.Terms.NONE));
        }
        return null;
    }

    private void answer(Session caller, Notice call) {
        try {
            inbounds.accept(caller, call).ifPresent(end -> send(caller, Kind.ACCEPT, end.lane, end.serial, end.terms));
        } catch (OsException e) {
            send(caller, Kind.REFUSE, call.lane(), call.serial(), new Notice.Terms(e.errno(), 0, 0, 0, 0, 0));
        }
    }

    private void takeAnswer(@Nullable Link link, Notice answer) {
        if (link == null || link.queuePair == 0 || !calling.contains(link)) {
            return;
        }
        Session session = link.session;
        if (answer.kind() == Kind.REFUSE) {
            end(
                    session,
                    Diagnoses.cannotConnect(
                            "the peer's card",
                            session.address(),
                            new OsException("accepting", answer.terms().queuePair())));
            return;
        }
        try {
            queuePairs.connect(link.queuePair, session.place, answer.terms());
        } catch (OsException e) {
            end(session, Diagnoses.cannotConnect(context.port.name(), session.address(), e));
            return;
        }
        calling.remove(link);
        link.terms = answer.terms();
        link.open(request);
        if (link.hasRefused()) {
            end(session, Diagnoses.cardFailed(context.port));
        }
    }

    /** Ends a session unless that has been done, and tells its peer. */
    synchronized void end(Session session, Failure failure) {
        if (session.failure == null && !isClosed) {
            endQuietly(session, failure);
            if (session.peersNumber != 0 && session.deadEnds == 0) {
                send(session, Kind.RESET);
            }
        }
    }

    private void endQuietly(Session session, Failure failure) {
        if (session.failure == null) {
            sessions.end(session, failure);
            for (int lane = 0; lane < Session.LANES; lane++) {
                inbounds.retireUpTo(session, lane, Integer.MAX_VALUE);
            }
            noteChores();
        }
    }

    /** Ends all sessions, now and for good. */
    synchronized void breakDown(Failure failure) {
        if (!isClosed) {
            breakdown = failure;
            sessions.live().forEach(session -> endQuietly(session, failure));
        }
    }

    /** Takes word that a queue pair holds no more buffers of the shared queue. */
    synchronized void flushed(long queuePair) {
        inbounds.flushed(queuePair);
        noteChores();
    }

    private void noteChores() {
        boolean had = hasChores;
        hasChores = !sessions.ended().isEmpty() || inbounds.hasFlushed();
        if (hasChores && !had) {
            context.loop.after(Duration.ZERO, wake); // not under this monitor
        }
    }

    synchronized boolean isClosed() {
        return isClosed;
    }

    boolean hasChores() {
        return hasChores;
    }

    synchronized @Nullable Inbound inboundOf(int number) {
        return inbounds.find(number);
    }

    /** Returns the sessions that have ended, oldest first. */
    synchronized List<Session> ended() {
        return List.copyOf(sessions.ended());
    }

    /** Returns the receiving ends that add no more to the completion queue. */
    synchronized List<Inbound> flushed() {
        return inbounds.flushed();
    }

    /** Destroys such ends, once the completion queue has been read to its end. */
    synchronized void destroy(List<Inbound> flushed) {
        flushed.forEach(inbounds::destroy);
        noteChores();
    }

    /** Forgets a session that has ended, and whose links have gone. */
    synchronized void forget(Session over) {
        sessions.forget(over);
        noteChores();
    }

    /** Returns the links of the sessions that are live. */
    synchronized List<Link> links() {
        return sessions.live().stream()
                .flatMap(session -> Stream.of(session.links))
                .filter(Objects::nonNull)
                .toList();
    }

    /** Tells all peers something, and waits until that has left. */
    void tellAll(Kind kind) {
        synchronized (this) {
            sessions.live().forEach(session -> send(session, kind));
        }
        outbox.flush();
    }

    /** Destroys all queue pairs, and then tells the peers. */
    void close() {
        synchronized (this) {
            isClosed = true;
            Stream.concat(sessions.live().stream(), sessions.ended().stream())
                    .flatMap(session -> Stream.of(session.links))
                    .filter(Objects::nonNull)
                    .forEach(this::destroyQueuePair);
            inbounds.close();
        }
        tellAll(Kind.BYE);
    }
}
