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
    private final Responders responders;
    private final Outbox outbox;
    private final SendRequest request;
    private final Runnable wakeSoon;
    private final Runnable callSoon;
    private final Runnable callLater;
    private final Runnable sweepLater;

    private final Sessions sessions = new Sessions();
    private final LinkedQueue<Requester> calling = new LinkedQueue<>();
    private int lastGeneration;
    private @Nullable Failure breakdown;
    private boolean isClosed;

    /** Whether a session has ended, or a responder waits to be destroyed. */
    private volatile boolean hasChores;

    Switchboard(VerbsContext context, Address address, QueuePairs queuePairs, Datagrams datagrams, Runnable wake) {
        this.context = context;
        this.address = address;
        this.queuePairs = queuePairs;
        wakeSoon = context.loop.timer(Duration.ZERO, wake);
        responders = new Responders(queuePairs, context.settings.maxConnections());
        outbox = new Outbox(context.loop, datagrams, this::deadEnd);
        request = new SendRequest(context.pointer);
        callSoon = context.loop.timer(Duration.ZERO, this::makeCalls);
        callLater = context.loop.timer(RESEND_STEP, this::makeCalls);
        sweepLater = context.loop.timer(SWEEP, this::sweep);
    }

    /** Returns the oldest session with a peer that the engine may still know, or a new one. */
    synchronized VerbsSession sessionWith(Address peer) {
        VerbsSession oldest = sessions.oldestWith(peer);
        if (oldest != null) {
            return oldest;
        }
        if (breakdown != null || sessions.hasGone(peer)) {
            throw new FabricException(
                    Errno.ECONNREFUSED, (breakdown == null ? Diagnoses.closed(peer) : breakdown).message());
        }
        return begin(peer);
    }

    private VerbsSession begin(Address peer) {
        sweepLater.run();
        return sessions.begin(peer);
    }

    private void send(VerbsSession to, Kind kind, int lane, int serial, Notice.Terms terms) {
        try {
            outbox.add(to.address(), new Notice(kind, address, to.number, to.peersNumber, lane, serial, terms));
        } catch (OutOfMemoryError e) {
            // it is lost, as any datagram may be
        }
    }

    private void send(VerbsSession to, Kind kind) {
        send(to, kind, 0, 0, Notice.Terms.NONE);
    }

    /** Starts to connect a requester that is new or broken. */
    synchronized void call(Requester requester) {
        destroyQueuePair(requester);
        requester.session.requesters[requester.lane] = requester;
        requester.serial = ++requester.session.calls;
        requester.calledAt = sessions.now();
        requester.nextCallAt = requester.calledAt;
        requester.beginCall(++lastGeneration);
        calling.add(requester);
        callSoon.run();
    }

    /** Gives a requester a request to post later, unless it is open by now. */
    synchronized boolean tryGather(Requester requester, WorkRequest next) {
        if (requester.state == Requester.State.OPEN) {
            return false;
        }
        requester.add(next);
        return true;
    }

    /** Tells whether a requester is open, once the domain's thread has finished opening it. */
    synchronized boolean isOpen(Requester requester) {
        return requester.state == Requester.State.OPEN;
    }

    synchronized boolean hasMet(VerbsSession session) {
        return session.peersNumber != 0;
    }

    synchronized void stop(Requester requester) {
        queuePairs.stop(requester.queuePair);
    }

    /** Closes a requester that is idle, or whose session has ended. */
    synchronized void hangUp(Requester requester) {
        VerbsSession session = requester.session;
        calling.remove(requester);
        destroyQueuePair(requester);
        session.requesters[requester.lane] = null;
        session.heardAt = sessions.now();
        if (session.failure == null) {
            send(session, Kind.CLOSE, requester.lane, requester.serial, Notice.Terms.NONE);
        }
    }

    private void destroyQueuePair(Requester requester) {
        if (requester.queuePair != 0) {
            queuePairs.destroy(requester.queuePair);
            requester.queuePair = 0;
        }
    }

    /** Makes the calls that are due. Each pause is about as long as the call has lasted. */
    private synchronized void makeCalls() {
        long now = sessions.now();
        for (Requester requester : isClosed ? List.<Requester>of() : List.copyOf(calling)) {
            long waited = now - requester.calledAt;
            if (requester.session.failure != null) {
                calling.remove(requester);
            } else if (waited > context.settings.patience().toNanos()) {
                giveUpOn(requester.session);
            } else if (now - requester.nextCallAt >= 0) {
                long pause = Math.clamp(waited, FIRST_RESEND_NANOS, LONGEST_RESEND_NANOS);
                requester.nextCallAt = now + pause / 2 + Math.floorMod(Linux.randomLong(), pause);
                makeCall(requester);
            }
        }
        if (!calling.isEmpty() && !isClosed) {
            callLater.run();
        }
    }

    private void makeCall(Requester requester) {
        try {
            if (requester.queuePair == 0) {
                requester.queuePair = queuePairs.createSender(requester.lane);
                requester.terms = queuePairs.termsOf(requester.queuePair);
            }
            send(requester.session, Kind.CALL, requester.lane, requester.serial, requester.terms);
        } catch (OsException e) {
            end(requester.session, Diagnoses.cannotConnect(context.port.name(), requester.session.address(), e));
        }
    }

    private void giveUpOn(VerbsSession silent) {
        end(
                silent,
                Diagnoses.unreachable(
                        silent.address(),
                        context.port,
                        "no answer in " + context.settings.patience().toSeconds() + " s"));
    }

    private synchronized void deadEnd(Address peer, OsException cause) {
        VerbsSession session = sessions.latestWith(peer);
        if (session != null && ++session.deadEnds >= MAX_DEAD_ENDS) {
            end(session, Diagnoses.unreachable(peer, context.port, String.valueOf(cause.getMessage())));
        }
    }

    /** Asks after the peers that no requester watches, and for the connections past the bound. */
    private synchronized void sweep() {
        if (isClosed) {
            return;
        }
        for (VerbsSession session : sessions.live()) {
            long unanswered = sessions.now() - session.heardAt - SILENCE_NANOS;
            if (session.peersNumber == 0 || session.requesters[VerbsSession.PACKETS] != null || unanswered < 0) {
                continue;
            }
            if (unanswered > context.settings.patience().toNanos()) {
                giveUpOn(session);
            } else {
                send(session, Kind.PING);
            }
        }
        responders.surplus().forEach(idle -> send(idle.session, Kind.YIELD, idle.lane, idle.serial, Notice.Terms.NONE));
        noteChores();
        if (!sessions.isEmpty() || responders.hasRetired()) {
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
        VerbsSession session = sessionOf(notice);
        if (session == null) {
            return;
        }
        session.peersNumber = notice.session();
        session.heardAt = sessions.now();
        session.deadEnds = 0;
        Requester requester = session.requesters[notice.lane()];
        requester = requester != null && requester.serial == notice.serial() ? requester : null;
        switch (notice.kind()) {
            case CALL -> answer(session, notice);
            case ACCEPT, REFUSE -> takeAnswer(requester, notice);
            case CLOSE -> responders.retireUpTo(session, notice.lane(), notice.serial());
            case YIELD -> {
                if (requester == null) {
                    send(
                            session,
                            Kind.CLOSE,
                            notice.lane(),
                            notice.serial(),
                            Notice.Terms.NONE); // the first has been lost
                } else {
                    requester.isAskedToYield = true;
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
        VerbsSession session = sessions.latestWith(peer);
        if (session != null) {
            session.isPeerLeaving = true;
            endQuietly(session, Diagnoses.closed(peer));
        }
    }

    /** Returns the live session that a notice belongs to, which a first call begins. The sender of any other is told if it waits. */
    private @Nullable VerbsSession sessionOf(Notice notice) {
        VerbsSession latest = sessions.latestWith(notice.sender());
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

    private void answer(VerbsSession caller, Notice call) {
        try {
            responders
                    .accept(caller, call)
                    .ifPresent(end -> send(caller, Kind.ACCEPT, end.lane, end.serial, end.terms));
        } catch (OsException e) {
            send(caller, Kind.REFUSE, call.lane(), call.serial(), new Notice.Terms(e.errno(), 0, 0, 0, 0, 0));
        }
    }

    private void takeAnswer(@Nullable Requester requester, Notice answer) {
        if (requester == null || requester.queuePair == 0 || !calling.contains(requester)) {
            return;
        }
        VerbsSession session = requester.session;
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
            queuePairs.connect(requester.queuePair, session.place, answer.terms());
        } catch (OsException e) {
            end(session, Diagnoses.cannotConnect(context.port.name(), session.address(), e));
            return;
        }
        calling.remove(requester);
        requester.terms = answer.terms();
        requester.open(request);
        if (requester.hasRefused()) {
            end(session, Diagnoses.cardFailed(context.port));
        }
    }

    /** Ends a session unless that has been done, and tells its peer. */
    synchronized void end(VerbsSession session, Failure failure) {
        if (session.failure == null && !isClosed) {
            endQuietly(session, failure);
            if (session.peersNumber != 0 && session.deadEnds == 0) {
                send(session, Kind.RESET);
            }
        }
    }

    private void endQuietly(VerbsSession session, Failure failure) {
        if (session.failure == null) {
            sessions.end(session, failure);
            noteChores();
            try {
                retire(session);
            } catch (OutOfMemoryError e) {
                // the endpoint's thread does it again
            }
        }
    }

    private void retire(VerbsSession over) {
        for (int lane = 0; lane < VerbsSession.LANES; lane++) {
            responders.retireUpTo(over, lane, Integer.MAX_VALUE);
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
        responders.flushed(queuePair);
        noteChores();
    }

    private void noteChores() {
        boolean had = hasChores;
        hasChores = !sessions.ended().isEmpty() || responders.hasFlushed();
        if (hasChores && !had) {
            wakeSoon.run(); // not under this monitor
        }
    }

    synchronized boolean isClosed() {
        return isClosed;
    }

    boolean hasChores() {
        return hasChores;
    }

    synchronized @Nullable Responder responderOf(int number) {
        return responders.find(number);
    }

    /** Returns the sessions that have ended, oldest first. No more comes from their peers. */
    synchronized List<VerbsSession> ended() {
        sessions.ended().forEach(this::retire);
        return List.copyOf(sessions.ended());
    }

    /** Returns the responders that add no more to the completion queue. */
    synchronized List<Responder> flushed() {
        return responders.flushed();
    }

    /** Destroys such ends, once the completion queue has been read to its end. */
    synchronized void destroy(List<Responder> flushed) {
        flushed.forEach(responders::destroy);
        noteChores();
    }

    /** Forgets a session that has ended, and whose requesters have gone. */
    synchronized void forget(VerbsSession over) {
        retire(over);
        sessions.forget(over);
        noteChores();
    }

    /** Returns the requesters of the sessions that are live. */
    synchronized List<Requester> requesters() {
        return sessions.live().stream()
                .flatMap(session -> Stream.of(session.requesters))
                .filter(Objects::nonNull)
                .toList();
    }

    /** Tells the peers that the JVM is exiting, and waits until that has left. */
    void leave() {
        synchronized (this) {
            if (!isClosed) {
                sessions.live().forEach(session -> send(session, Kind.LEAVING));
            }
        }
        outbox.flush();
    }

    /** Destroys all queue pairs, and then tells the peers. */
    void close() {
        synchronized (this) {
            isClosed = true;
            Stream.concat(sessions.live().stream(), sessions.ended().stream())
                    .flatMap(session -> Stream.of(session.requesters))
                    .filter(Objects::nonNull)
                    .forEach(this::destroyQueuePair);
            responders.close();
            sessions.live().forEach(session -> send(session, Kind.BYE));
        }
        outbox.flush();
    }
}
