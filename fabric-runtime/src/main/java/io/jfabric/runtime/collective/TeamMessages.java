package io.jfabric.runtime.collective;

import io.jfabric.Envelope;
import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.PendingRequest;
import io.jfabric.runtime.Status;
import io.jfabric.runtime.Values;
import org.jspecify.annotations.Nullable;

/** The point-to-point calls of one communicator. */
final class TeamMessages {
    private final Messenger messenger;
    private final Transmission blocking;
    private final Team team;
    private final int context;

    TeamMessages(Communicators shared, Team team, int context) {
        messenger = shared.messenger;
        blocking = shared.transmission;
        this.team = team;
        this.context = context;
    }

    void send(Values data, int destination, int tag) {
        check(data, destination, tag, false);
        post(blocking, data, destination, tag, false);
        blocking.finish();
    }

    /** Receives, or with no values probes, and returns the number of elements. */
    long receive(@Nullable Values data, int source, int tag, @Nullable Status status) {
        check(data, source, tag, true);
        post(blocking, data, source, tag);
        return finishReceive(data, status);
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
        post(blocking, outgoing, destination, sendTag, outgoing.overlaps(incoming));
        post(blocking, incoming, source, receiveTag);
        return finishReceive(incoming, status);
    }

    private long finishReceive(@Nullable Values data, @Nullable Status status) {
        Status got = blocking.status;
        try {
            blocking.finish();
        } finally {
            if (status != null) {
                status.set(got.source(), got.tag(), got.byteCount());
            }
        }
        return data == null ? 0 : got.count(data.type());
    }

    PendingRequest start(Values data, int partner, int tag, boolean receives) {
        check(data, partner, tag, receives);
        Transmission request = new Transmission(messenger, true);
        messenger.open(request);
        if (receives) {
            post(request, data, partner, tag);
        } else {
            post(request, data, partner, tag, false);
        }
        return request.started();
    }

    boolean tryProbe(int source, int tag, Status status) {
        check(null, source, tag, true);
        if (source == Communicator.NO_RANK) {
            status.set(source, Communicator.ANY_TAG, 0);
            return true;
        }
        messenger.progress();
        Envelope found = messenger.peek(
                source == Communicator.ANY_SOURCE ? Messenger.ANYONE : team.members[source],
                wanted(source, tag),
                ignored(source, tag));
        if (found != null) {
            Tags.describe(found.tag(), found.byteCount(), status);
        }
        return found != null;
    }

    private void post(Transmission call, Values data, int destination, int tag, boolean copies) {
        if (destination != Communicator.NO_RANK) {
            call.send(team.members[destination], Tags.ofMessage(context, team.rank, tag), data, copies);
        }
    }

    private void post(Transmission call, @Nullable Values data, int source, int tag) {
        if (source == Communicator.NO_RANK) {
            call.status.set(source, Communicator.ANY_TAG, 0);
        } else {
            call.receive(team, source, wanted(source, tag), ignored(source, tag), data);
        }
    }

    private long wanted(int source, int tag) {
        return Tags.ofMessage(context, Math.max(source, 0), Math.max(tag, 0));
    }

    private static long ignored(int source, int tag) {
        return (source == Communicator.ANY_SOURCE ? Tags.SENDER : 0)
                | (tag == Communicator.ANY_TAG ? Tags.APPLICATIONS : 0);
    }

    private void check(@Nullable Values data, int partner, int tag, boolean receives) {
        messenger.checkUsable();
        if (data != null) {
            messenger.checkUsable(data, receives);
        }
        if (partner >= team.members.length
                || partner < Communicator.NO_RANK
                || (partner == Communicator.ANY_SOURCE && !receives)) {
            throw new IllegalArgumentException("a communicator of " + team.members.length + " has no rank " + partner);
        }
        if (tag < (receives ? Communicator.ANY_TAG : 0)) {
            throw new IllegalArgumentException("the tag is negative: " + tag);
        }
    }
}
