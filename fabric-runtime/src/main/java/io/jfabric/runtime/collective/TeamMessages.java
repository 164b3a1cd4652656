package io.jfabric.runtime.collective;

import static java.util.Objects.requireNonNull;

import io.jfabric.Envelope;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Transfer;
import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.Message;
import io.jfabric.runtime.PendingRequest;
import io.jfabric.runtime.Status;
import io.jfabric.runtime.Values;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The point-to-point calls of one communicator. */
final class TeamMessages {
    private final Communicators shared;
    private final Messenger messenger;
    private final Team team;
    private final Envelope envelope = new Envelope();

    /** The round of checks in which a probe last looked for senders that have left. */
    private long lookedAt;

    TeamMessages(Communicators shared, Team team) {
        this.shared = shared;
        this.team = team;
        messenger = shared.messenger;
    }

    static long wanted(Team team, int tag) {
        return Tags.ofMessage(team.contexts[team.rank], Math.max(tag, 0));
    }

    static long ignored(int tag) {
        return tag == Communicator.ANY_TAG ? Tags.APPLICATIONS : 0;
    }

    static FabricException hasGone(int inJob, String detail) {
        return new FabricException(Errno.ECONNRESET, "rank " + inJob + " of the job has died or left it" + detail);
    }

    static FabricException allHaveLeft() {
        return new FabricException(
                Errno.ECONNRESET, "no message can come, since all other ranks of the communicator have left the job");
    }

    void send(Values data, int destination, int tag, boolean isSynchronous) {
        check(data, destination, tag, false);
        if (isSynchronous || !tryInject(data, destination, tag)) {
            sendAndWait(data, destination, tag, isSynchronous);
        }
    }

    /** The short path of a send. */
    private boolean tryInject(Values data, int destination, int tag) {
        if (destination == Communicator.NO_RANK || !data.isContiguous() || !messenger.mayInject(data.byteSize())) {
            return false;
        }
        messenger.enter();
        try {
            messenger.checkUsable();
            return messenger.tryInject(
                    team.members[destination],
                    Tags.ofMessage(team.contexts[destination], tag),
                    data.memory(),
                    data.byteOffset(),
                    data.byteSize());
        } finally {
            messenger.exit();
        }
    }

    private void sendAndWait(Values data, int destination, int tag, boolean isSynchronous) {
        Transmission call = begin();
        try {
            if (destination != Communicator.NO_RANK) {
                call.send(team, destination, tag, data, false, isSynchronous);
                call.finish();
            }
        } finally {
            end(call);
        }
    }

    /** Receives, or with no values probes, and returns the number of elements. */
    long receive(@Nullable Values data, int source, int tag, @Nullable Status status) {
        check(data, source, tag, true);
        Transmission call = begin();
        try {
            post(call, data, source, tag);
            return finishReceive(call, data, status);
        } finally {
            end(call);
        }
    }

    long sendReceive(
            Values outgoing,
            int destination,
            int sendTag,
            Values incoming,
            int source,
            int receiveTag,
            @Nullable Status status) {
        check(outgoing, destination, sendTag, false);
        check(incoming, source, receiveTag, true);
        Transmission call = begin();
        try {
            if (destination != Communicator.NO_RANK) {
                call.send(team, destination, sendTag, outgoing, outgoing.overlaps(incoming), false);
            }
            post(call, incoming, source, receiveTag);
            return finishReceive(call, incoming, status);
        } finally {
            end(call);
        }
    }

    private Transmission begin() {
        messenger.enter();
        try {
            messenger.checkUsable();
            return shared.takeTransmission();
        } catch (RuntimeException | Error e) {
            messenger.exit();
            throw e;
        }
    }

    private void end(Transmission call) {
        try {
            if (call.isOver()) {
                shared.giveBack(call);
            } else {
                messenger.giveUp(
                        Errno.EREMOTEIO,
                        "rank " + messenger.rank + " has failed in mid-call",
                        null); // which frees its buffers
            }
        } finally {
            messenger.exit();
        }
    }

    private static long finishReceive(Transmission call, @Nullable Values data, @Nullable Status status) {
        Status got = call.status;
        try {
            call.finish();
        } finally {
            if (status != null) {
                status.set(got.source(), got.tag(), got.byteCount());
            }
        }
        return data == null ? 0 : got.count(data.type());
    }

    private void post(Transmission call, @Nullable Values data, int source, int tag) {
        if (source == Communicator.NO_RANK) {
            call.status.set(source, Communicator.ANY_TAG, 0);
        } else {
            call.receive(team, source, tag, data);
        }
    }

    PendingRequest startSend(Values data, int destination, int tag, boolean isSynchronous) {
        check(data, destination, tag, false);
        if (destination == Communicator.NO_RANK || (!isSynchronous && tryInject(data, destination, tag))) {
            return new EndedSend(messenger);
        }
        Transmission request = open(Transmission.Use.STARTED_SEND);
        try {
            request.send(team, destination, tag, data, false, isSynchronous);
            return request;
        } finally {
            leave(request);
        }
    }

    PendingRequest startReceive(Values data, int source, int tag) {
        check(data, source, tag, true);
        Transmission request = open(Transmission.Use.STARTED_RECEIVE);
        try {
            post(request, data, source, tag);
            return request;
        } finally {
            leave(request);
        }
    }

    /** Takes the lock, and returns a request for the caller to post. It must then {@link #leave}. */
    private Transmission open(Transmission.Use use) {
        Transmission request = new Transmission(shared, use);
        messenger.enter();
        try {
            messenger.checkUsable();
            shared.checkRoom(use == Transmission.Use.STARTED_RECEIVE);
            shared.started(request, use == Transmission.Use.STARTED_RECEIVE);
            return request;
        } catch (RuntimeException | Error e) {
            messenger.exit();
            throw e;
        }
    }

    private void leave(Transmission request) {
        request.closeIfOver();
        messenger.exit();
    }

    boolean tryProbe(int source, int tag, Status status) {
        return look(source, tag, false, envelope, status);
    }

    @Nullable
    Message tryProbeMatched(int source, int tag) {
        Claimed message = new Claimed();
        return look(source, tag, true, message.claim, message.status) ? message : null;
    }

    /** Describes a message that waits, and on request claims it. If none does and none can come, this throws. */
    private boolean look(int source, int tag, boolean claims, Envelope found, Status status) {
        check(null, source, tag, true);
        if (source == Communicator.NO_RANK) {
            status.set(source, Communicator.ANY_TAG, 0);
            return true;
        }
        int from = source == Communicator.ANY_SOURCE ? Messenger.ANYONE : team.members[source];
        messenger.enter();
        try {
            messenger.progress();
            boolean isHopeless = from == Messenger.ANYONE ? haveAllLeft() : messenger.departures.hasGone(from);
            messenger.checkStillUsable();
            Transfer filter = messenger.filter(from, wanted(team, tag), ignored(tag));
            if (claims ? messenger.endpoint.claim(filter, found) : messenger.endpoint.peek(filter, found)) {
                status.set(
                        team.rankOf(requireNonNull(found.source()).index()),
                        (int) (found.tag() & Tags.APPLICATIONS),
                        found.byteCount());
                return true;
            }
            if (isHopeless) {
                throw from == Messenger.ANYONE ? allHaveLeft() : hasGone(from, "");
            }
            return false;
        } finally {
            messenger.exit();
        }
    }

    private boolean haveAllLeft() {
        boolean isDue = lookedAt != messenger.checks;
        lookedAt = messenger.checks;
        return isDue && messenger.departures.haveAllLeft(team);
    }

    /** A message that only this object can receive. That of {@link Communicator#NO_RANK} has no claim. */
    private final class Claimed implements Message {
        final Envelope claim = new Envelope();
        final Status status = new Status();
        private final AtomicBoolean isReceived = new AtomicBoolean();

        @Override
        public Status status() {
            return status;
        }

        @Override
        public long receive(Values data) {
            messenger.buffers.check(data, true);
            Transmission call = begin();
            try {
                post(call, data);
                return finishReceive(call, data, null);
            } finally {
                end(call);
            }
        }

        @Override
        public PendingRequest startReceive(Values data) {
            messenger.buffers.check(data, true);
            Transmission request = open(Transmission.Use.STARTED_RECEIVE);
            try {
                post(request, data);
                return request;
            } finally {
                leave(request);
            }
        }

        private void post(Transmission call, Values data) {
            if (isReceived.getAndSet(true)) {
                throw new IllegalStateException("the message has been received");
            }
            if (claim.source() == null) {
                TeamMessages.this.post(call, data, Communicator.NO_RANK, 0);
            } else {
                call.receive(team, claim, data);
            }
        }
    }

    /** Drops the messages that no receive has taken, and that none can take any more. */
    void discardLeftovers() {
        messenger.enter();
        try {
            while (messenger.isUsable()
                    && messenger.endpoint.claim(
                            messenger.filter(Messenger.ANYONE, wanted(team, 0), Tags.APPLICATIONS), envelope)) {
                messenger.endpoint.discard(envelope);
            }
        } finally {
            messenger.exit();
        }
    }

    private void check(@Nullable Values data, int partner, int tag, boolean receives) {
        if (data != null) {
            messenger.buffers.check(data, receives);
        }
        if (partner != Communicator.NO_RANK && !(partner == Communicator.ANY_SOURCE && receives)) {
            team.checkRank(partner);
        }
        if (tag < (receives ? Communicator.ANY_TAG : 0)) {
            throw new IllegalArgumentException("the tag is negative: " + tag);
        }
    }
}
