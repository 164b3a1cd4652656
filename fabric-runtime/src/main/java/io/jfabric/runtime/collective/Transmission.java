package io.jfabric.runtime.collective;

import static java.util.Objects.requireNonNull;

import io.jfabric.Completion;
import io.jfabric.CompletionFlag;
import io.jfabric.Endpoint;
import io.jfabric.Envelope;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.FailedCompletion;
import io.jfabric.Memory;
import io.jfabric.Transfer;
import io.jfabric.hmem.Hmem;
import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.PendingRequest;
import io.jfabric.runtime.Status;
import io.jfabric.runtime.Values;
import org.jspecify.annotations.Nullable;

/** A point-to-point call: a send, a receive or a probe, or a send and a receive together. That of a blocking call is reused. */
final class Transmission extends Activity implements PendingRequest {
    enum Use {
        BLOCKING,
        STARTED_SEND,
        STARTED_RECEIVE
    }

    // The numbers of the receives.
    private static final int MESSAGE = 0;
    private static final int PROBE = 1;
    private static final int ACKNOWLEDGEMENT = 2;

    final Status status = new Status();

    private final Communicators shared;
    private final Use use;
    private @Nullable Memory packedOut;
    private @Nullable Memory packedIn;
    private @Nullable Team team;

    /** The values whose message comes to scratch space. */
    private @Nullable Values staged;

    private @Nullable FabricException failure;

    // The partners, as ranks of the job, and the application's tags.
    private int destination = Communicator.NO_RANK;
    private int source = Communicator.NO_RANK;
    private int sendTag;
    private int receiveTag;

    private long receiveContext;
    private long acknowledgementContext;
    private int checks;
    private boolean isDeserted;
    private boolean wasGivenUp;

    Transmission(Communicators shared, Use use) {
        super(shared.messenger);
        this.shared = shared;
        this.use = use;
    }

    @SuppressWarnings("ReferenceEquality") // to spare the collector's barrier
    private void within(Team next) {
        if (team != next) {
            team = next;
        }
    }

    /** Sends some values, or a copy of them if they are about to be overwritten. A synchronous send asks for an acknowledgement. */
    void send(Team to, int rank, int tag, Values data, boolean copies, boolean isSynchronous) {
        Memory memory = copies ? null : messenger.buffers.inPlace(data, use == Use.BLOCKING);
        long offset = memory == null ? 0 : data.byteOffset();
        if (memory == null) {
            memory = messenger.spares.take(data.byteSize());
            packedOut = memory;
            data.pack(memory, 0);
        }
        int partner = to.members[rank];
        long fullTag = Tags.ofMessage(to.contexts[rank], tag);
        if (isSynchronous) {
            long number = Integer.toUnsignedLong(shared.nextSynchronousSend());
            messenger.partners.set(partner);
            pending++; // so that the send's end is not taken for that of all
            try {
                messenger.post(
                        this,
                        Endpoint::trySendTagged,
                        new Transfer()
                                .peer(messenger.peers[partner])
                                .tag(fullTag)
                                .data(number)
                                .add(memory, offset, data.byteSize())
                                .context(Messenger.context(this, partner, 0)));
                acknowledgementContext = messenger.receive(
                        this, partner, ACKNOWLEDGEMENT, Tags.ACKNOWLEDGEMENT | number, 0, Memory.NONE, 0, 0);
            } finally {
                pending--;
            }
        } else if (!messenger.send(this, partner, fullTag, memory, offset, data.byteSize())) {
            return;
        }
        within(to);
        destination = partner;
        sendTag = tag;
    }

    /** Receives into some values, or with none probes. */
    void receive(Team from, int rank, int tag, @Nullable Values data) {
        int partner = expect(from, rank == Communicator.ANY_SOURCE ? Messenger.ANYONE : from.members[rank], tag);
        long wanted = TeamMessages.wanted(from, tag);
        long ignore = TeamMessages.ignored(tag);
        if (data == null) {
            receiveContext = Messenger.context(this, partner, PROBE);
            while (!messenger.endpoint.tryProbe(
                    messenger.filter(partner, wanted, ignore).context(receiveContext))) {
                messenger.makeRoom();
            }
            pending++;
            return;
        }
        Memory memory = targetFor(data);
        receiveContext = messenger.receive(
                this,
                partner,
                MESSAGE,
                wanted,
                ignore,
                memory,
                staged == null ? data.byteOffset() : 0,
                data.byteSize());
    }

    /** Receives a message that has been claimed. */
    void receive(Team from, Envelope claim, Values data) {
        int partner = expect(from, requireNonNull(claim.source()).index(), (int) (claim.tag() & Tags.APPLICATIONS));
        Memory memory = targetFor(data);
        messenger.post(
                this,
                (endpoint, transfer) -> endpoint.tryReceiveClaimed(claim, transfer),
                new Transfer()
                        .add(memory, staged == null ? data.byteOffset() : 0, data.byteSize())
                        .context(Messenger.context(this, partner, MESSAGE)));
    }

    private int expect(Team from, int partner, int tag) {
        within(from);
        source = partner;
        receiveTag = tag;
        checks = 0;
        isDeserted = false;
        status.set(Communicator.NO_RANK, Communicator.ANY_TAG, 0);
        return partner;
    }

    private Memory targetFor(Values data) {
        Memory memory = messenger.buffers.inPlace(data, use == Use.BLOCKING);
        if (memory != null) {
            return memory;
        }
        packedIn = messenger.spares.take(data.byteSize());
        staged = data;
        return packedIn;
    }

    @Override
    void ended(Completion done) {
        if (!done.is(CompletionFlag.RECEIVE)) {
            destination = acknowledgementContext == 0 ? Communicator.NO_RANK : destination;
        } else if (Messenger.numberIn(done.context()) == ACKNOWLEDGEMENT) {
            acknowledgementContext = 0;
            destination = Communicator.NO_RANK;
        } else {
            received(done);
        }
        closeIfOver();
    }

    private void received(Completion done) {
        int sender = source == Messenger.ANYONE ? requireNonNull(done.source()).index() : source;
        status.set(requireNonNull(team).rankOf(sender), (int) (done.tag() & Tags.APPLICATIONS), done.byteCount());
        source = Communicator.NO_RANK;
        lastPartner = sender;
        receiveContext = 0;
        messenger.departures.senders.set(sender);
        if (done.is(CompletionFlag.REMOTE_DATA) && Messenger.numberIn(done.context()) == MESSAGE) {
            messenger.control.acknowledge(sender, done.data());
        }
    }

    /** The elements beyond a short message keep their values. */
    @Override
    void land() {
        if (staged != null) {
            unpack(requireNonNull(packedIn), staged);
            staged = null;
            giveBackBuffers();
        }
    }

    private void unpack(Memory packed, Values target) {
        if (target.isContiguous()) {
            Hmem.copy(packed, 0, target.memory(), target.byteOffset(), status.byteCount());
        } else if (status.byteCount() == target.byteSize()) {
            target.unpack(packed, 0);
        } else {
            Memory merged = messenger.spares.take(target.byteSize());
            target.pack(merged, 0);
            Hmem.copy(packed, 0, merged, 0, status.byteCount());
            target.unpack(merged, 0);
            messenger.spares.giveBack(merged);
        }
    }

    /** Gives back what has been borrowed and has nothing to land. No operation may be pending. */
    void giveBackBuffers() {
        if (packedOut != null) {
            messenger.spares.giveBack(packedOut);
            packedOut = null;
        }
        if (packedIn != null && staged == null) {
            messenger.spares.giveBack(packedIn);
            packedIn = null;
        }
    }

    @Override
    void failed(FailedCompletion failed, int partner) {
        if (!failed.is(CompletionFlag.RECEIVE) || Messenger.numberIn(failed.context()) == ACKNOWLEDGEMENT) {
            destination = Communicator.NO_RANK;
        } else if (failed.errno() == Errno.ETRUNC) {
            received(failed);
        } else {
            source = Communicator.NO_RANK;
            staged = null;
        }
        if (failure == null) {
            failure = wasGivenUp
                    ? TeamMessages.allHaveLeft()
                    : Messenger.meansGone(failed) && partner != Messenger.ANYONE
                            ? TeamMessages.hasGone(partner, Messenger.detailOf(failed))
                            : failed.toException();
        }
        wasGivenUp = false;
        if (pending > 0
                && failed.is(CompletionFlag.SEND)) { // or the failure would wait for a message that depends on this one
            boolean _ =
                    messenger.endpoint.cancel(acknowledgementContext == 0 ? receiveContext : acknowledgementContext);
        }
        acknowledgementContext = 0;
        closeIfOver();
    }

    /** A receive from anyone has no peer to fail with, so after a while it has all of its possible senders watched. */
    @Override
    void check() {
        if (source == Messenger.ANYONE && ++checks > 1) {
            isDeserted = messenger.departures.haveAllLeft(requireNonNull(team));
            wasGivenUp |=
                    isDeserted && isAwaited && source == Messenger.ANYONE && messenger.endpoint.cancel(receiveContext);
        }
    }

    @Override
    boolean isDeserted() {
        return isDeserted;
    }

    @Override
    String describe() {
        String receiving = "to receive from " + (source == Messenger.ANYONE ? "any rank" : "rank " + source) + " with "
                + (receiveTag == Communicator.ANY_TAG ? "any tag" : "tag " + receiveTag);
        return (source == Communicator.NO_RANK ? "to send to rank " + destination + " with tag " + sendTag : receiving)
                + " in " + team;
    }

    /** Gives up the slot of a request that has ended. */
    void closeIfOver() {
        if (use != Use.BLOCKING && pending == 0 && slot != 0) {
            shared.ended(this, use == Use.STARTED_RECEIVE);
            slot = 0;
            giveBackBuffers();
        }
    }

    /** Waits for a blocking call, and readies this for the next. */
    void finish() {
        messenger.waits.await(this);
        FabricException thrown = failure;
        try {
            land();
        } finally {
            staged = null;
        }
        if (thrown != null) {
            failure = null;
            throw thrown;
        }
    }

    @Override
    public Status await() {
        awaitRequest();
        if (failure != null) {
            throw failure;
        }
        return status;
    }

    @Override
    public boolean cancel() {
        messenger.enter();
        try {
            return !isOver()
                    && receiveContext != 0
                    && messenger.isUsable()
                    && messenger.endpoint.cancel(receiveContext);
        } finally {
            messenger.exit();
        }
    }
}
