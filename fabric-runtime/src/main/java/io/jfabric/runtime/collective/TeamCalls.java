package io.jfabric.runtime.collective;

import io.jfabric.Datatype;
import io.jfabric.Memory;
import io.jfabric.runtime.PendingRequest;
import io.jfabric.runtime.Reducer;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Values;
import io.jfabric.runtime.collective.Algorithms.Algorithm;
import io.jfabric.runtime.collective.CallLog.Kind;
import org.jspecify.annotations.Nullable;

/** Runs one communicator's collectives: numbers each, readies its buffers, and has its algorithm write the steps. */
final class TeamCalls {
    final Team team;
    final CollectiveChecks checks;

    private final Communicators shared;
    private final Messenger messenger;
    private final @Nullable Hierarchy hierarchy;

    /** The steps of the collective that is being started. */
    private @Nullable RecordedSteps recording;

    private volatile boolean isClosed;

    TeamCalls(Communicators shared, Team team) {
        this.shared = shared;
        this.team = team;
        messenger = shared.messenger;
        checks = new CollectiveChecks(messenger.buffers, team);
        hierarchy = Hierarchy.of(team, shared.hosts);
    }

    void checkOpen() {
        if (isClosed || team.members.length == 0) {
            throw new IllegalStateException(
                    isClosed ? "the communicator is closed" : "this rank is not in the communicator");
        }
    }

    void close() {
        isClosed = true;
    }

    /** Makes a collective record its steps, in place of taking them. Recording never gives up the lock. */
    PendingRequest start(Runnable call) {
        messenger.enter();
        try {
            messenger.checkUsable();
            shared.checkRoom(false);
            RecordedSteps steps = shared.takeRecordedSteps();
            recording = steps;
            call.run();
            return steps.start();
        } finally {
            recording = null;
            messenger.exit();
        }
    }

    /** Runs a collective whose ranks all give the same count. */
    void run(Kind kind, Values source, Values target, Reducer reducer, int root, long count, Algorithm algorithm) {
        Steps steps = begin();
        try {
            run(steps, kind, source, target, null, reducer, root, count, algorithm);
        } finally {
            end(steps);
        }
    }

    /** Returns the steps of a call, whose cuts the caller fills before it runs them. It must {@link #end} them. */
    Steps begin() {
        checkOpen();
        messenger.enter();
        try {
            messenger.checkUsable();
            return recording == null ? shared.takeSteps() : recording;
        } catch (RuntimeException | Error e) {
            messenger.exit();
            throw e;
        }
    }

    void end(Steps steps) {
        if (steps.blocks()) {
            shared.giveBack(steps);
        }
        messenger.exit();
    }

    /**
     * Runs a collective whose arguments have been checked.
     *
     * @param filled the parts of the target that it writes, or {@code null} for all
     */
    void run(
            Steps steps,
            Kind kind,
            Values source,
            Values target,
            @Nullable Cuts filled,
            Reducer reducer,
            int root,
            long count,
            Algorithm algorithm) {
        Datatype type = (kind == Kind.SCATTER || kind == Kind.SCATTERV ? target : source).type();
        boolean averages = reducer == Reduction.AVERAGE;
        boolean dividesFirst = averages && type == Datatype.FLOAT16; // whose sum would soon overflow
        boolean copies = dividesFirst || isOverwrittenEarly(kind, source, target);
        JobEvents.Collective event = steps.blocks() ? JobEvents.startCollective() : null;
        try {
            steps.begin(
                    team,
                    hierarchy,
                    kind,
                    messenger.log.add(team, kind, type, reducer, root, count),
                    type,
                    averages ? Reduction.SUM : reducer);
            Memory inPlace = messenger.buffers.inPlace(target, steps.blocks());
            Span to = steps.target.over(target, inPlace, steps.packedTarget);
            Span from = kind == Kind.BROADCAST
                    ? to
                    : steps.source.over(
                            source,
                            copies ? null : messenger.buffers.inPlace(source, steps.blocks()),
                            steps.packedSource);
            if (dividesFirst) {
                steps.divide(from, team.members.length);
            }
            algorithm.write(steps, from, to, root);
            steps.finish();
            if (averages && !dividesFirst) {
                steps.divide(to, team.members.length);
            }
            if (inPlace == null && !(kind == Kind.BROADCAST && root == team.rank)) {
                steps.unpack(target, target.count() == 0 ? null : filled);
            }
        } catch (RuntimeException | Error e) {
            messenger.checkStillUsable(); // if not, that is the cause
            messenger.abort(e);
            throw e;
        }
        if (event != null) {
            JobEvents.finish(event, kind, team, source.byteSize());
        }
    }

    /** Tells whether a collective could fill its target with others' values before it has read the same bytes of its source. */
    private boolean isOverwrittenEarly(Kind kind, Values source, Values target) {
        return (kind == Kind.ALLGATHER || kind.compareTo(Kind.ALL_TO_ALL) >= 0)
                && source.overlaps(target)
                && !(kind == Kind.ALLGATHER && checks.isOwnBlock(source, target));
    }
}
