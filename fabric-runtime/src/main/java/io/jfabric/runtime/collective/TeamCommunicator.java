package io.jfabric.runtime.collective;

import static java.util.Objects.requireNonNull;

import io.jfabric.Datatype;
import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.Parts;
import io.jfabric.runtime.PendingRequest;
import io.jfabric.runtime.Reducer;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Status;
import io.jfabric.runtime.Values;
import io.jfabric.runtime.collective.Algorithms.Algorithm;
import io.jfabric.runtime.collective.Tags.Kind;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A communicator. It checks and numbers each collective, and has its algorithm write the steps. Messages go to its {@link TeamMessages}. */
final class TeamCommunicator implements Communicator {
    private static final int CALLS_PER_SWEEP = 1024;

    private final Messenger messenger;

    private final Communicators shared;
    private final Team team;
    private final int context;
    private final TeamMessages messages;
    private final CollectiveChecks checks;
    private final @Nullable Hierarchy hierarchy;
    private final Deque<Steps> started = new ArrayDeque<>();
    private final double[] oneDouble = new double[1];
    private final long[] oneLong = new long[1];
    private final Values doubleValue = Values.of(oneDouble);
    private final Values longValue = Values.of(oneLong);
    private Steps steps;
    private int sequence;
    private boolean closed;

    TeamCommunicator(Communicators shared, Team team, int context, int firstSequence) {
        this.shared = shared;
        this.team = team;
        this.context = context;
        sequence = firstSequence;
        messenger = shared.messenger;
        steps = shared.steps;
        checks = new CollectiveChecks(messenger, team.rank, team.members.length);
        hierarchy = Hierarchy.of(team, shared.hosts);
        messages = new TeamMessages(shared, team, context);
    }

    private TeamMessages messages() {
        checkOpen();
        return messages;
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the communicator is closed");
        }
    }

    @Override
    public int rank() {
        return team.rank;
    }

    @Override
    public int size() {
        return team.members.length;
    }

    @Override
    public int worldRank(int rank) {
        return team.members[Objects.checkIndex(rank, size())];
    }

    @Override
    public Communicator split(int colour, int key) {
        int[] all = new int[2 * size()];
        allgather(Values.of(new int[] {colour, key}), Values.of(all));
        int[] members = IntStream.range(0, size())
                .filter(other -> all[2 * other] == colour)
                .boxed()
                .sorted(Comparator.comparingInt(other -> all[2 * other + 1]))
                .mapToInt(this::worldRank)
                .toArray();
        return shared.of(new Team(members, shared.messenger.rank), this);
    }

    @Override
    public Communicator splitByHost() {
        return split(shared.hosts[shared.messenger.rank], 0);
    }

    @Override
    public Communicator duplicate() {
        return shared.of(team, this);
    }

    @Override
    public void close() {
        if (!closed && context > 0) {
            closed = true;
            shared.giveBack(context);
        }
    }

    @Override
    public void send(Values data, int destination, int tag) {
        messages().send(data, destination, tag);
    }

    @Override
    public long receive(Values data, int source, int tag, @Nullable Status status) {
        return messages().receive(requireNonNull(data), source, tag, status);
    }

    @Override
    public long sendReceive(
            Values outgoing,
            int destination,
            int sendTag,
            Values incoming,
            int source,
            int receiveTag,
            @Nullable Status status) {
        return messages()
                .sendReceive(
                        requireNonNull(outgoing),
                        destination,
                        sendTag,
                        requireNonNull(incoming),
                        source,
                        receiveTag,
                        status);
    }

    @Override
    public PendingRequest startSend(Values data, int destination, int tag) {
        return messages().start(requireNonNull(data), destination, tag, false);
    }

    @Override
    public PendingRequest startReceive(Values data, int source, int tag) {
        return messages().start(requireNonNull(data), source, tag, true);
    }

    @Override
    public void probe(int source, int tag, Status status) {
        var _ = messages().receive(null, source, tag, requireNonNull(status));
    }

    @Override
    public boolean tryProbe(int source, int tag, Status status) {
        return messages().tryProbe(source, tag, status);
    }

    @Override
    public void send(byte[] data, int destination, int tag) {
        send(shared.views.of(data, Values::of), destination, tag);
    }

    @Override
    public int receive(byte[] data, int source, int tag, @Nullable Status status) {
        return (int) receive(shared.views.of(data, Values::of), source, tag, status);
    }

    @Override
    public void send(int[] data, int destination, int tag) {
        send(shared.views.of(data, Values::of), destination, tag);
    }

    @Override
    public int receive(int[] data, int source, int tag, @Nullable Status status) {
        return (int) receive(shared.views.of(data, Values::of), source, tag, status);
    }

    @Override
    public void send(long[] data, int destination, int tag) {
        send(shared.views.of(data, Values::of), destination, tag);
    }

    @Override
    public int receive(long[] data, int source, int tag, @Nullable Status status) {
        return (int) receive(shared.views.of(data, Values::of), source, tag, status);
    }

    @Override
    public void send(float[] data, int destination, int tag) {
        send(shared.views.of(data, Values::of), destination, tag);
    }

    @Override
    public int receive(float[] data, int source, int tag, @Nullable Status status) {
        return (int) receive(shared.views.of(data, Values::of), source, tag, status);
    }

    @Override
    public void send(double[] data, int destination, int tag) {
        send(shared.views.of(data, Values::of), destination, tag);
    }

    @Override
    public int receive(double[] data, int source, int tag, @Nullable Status status) {
        return (int) receive(shared.views.of(data, Values::of), source, tag, status);
    }

    @Override
    public double allreduce(double value, Reducer reducer) {
        oneDouble[0] = value;
        allreduce(doubleValue, reducer);
        return oneDouble[0];
    }

    @Override
    public long allreduce(long value, Reducer reducer) {
        oneLong[0] = value;
        allreduce(longValue, reducer);
        return oneLong[0];
    }

    @Override
    public void barrier() {
        run(Kind.BARRIER, Values.NONE, Values.NONE, Reduction.SUM, 0, 0, (s, _, _, _) -> Algorithms.barrier(s));
    }

    @Override
    public PendingRequest startBarrier() {
        return start(() -> barrier());
    }

    @Override
    public void broadcast(Values data, int root) {
        messenger.checkUsable(data, !checks.isRoot(root));
        run(
                Kind.BROADCAST,
                data,
                data,
                Reduction.SUM,
                root,
                data.count(),
                (s, _, to, r) -> Algorithms.broadcast(s, to, r));
    }

    @Override
    public PendingRequest startBroadcast(Values data, int root) {
        return start(() -> broadcast(data, root));
    }

    @Override
    public void reduce(Values source, Values target, Reducer reducer, int root) {
        checks.checkReduction(source, reducer);
        if (checks.isRoot(root)) {
            checks.checkTarget(source, target, source.count(), true);
        }
        run(Kind.REDUCE, source, atRoot(target, root), reducer, root, source.count(), Algorithms::reduce);
    }

    @Override
    public PendingRequest startReduce(Values source, Values target, Reducer reducer, int root) {
        return start(() -> reduce(source, target, reducer, root));
    }

    @Override
    public void allreduce(Values source, Values target, Reducer reducer) {
        checks.checkReduction(source, reducer);
        checks.checkTarget(source, target, source.count(), true);
        run(Kind.ALLREDUCE, source, target, reducer, 0, source.count(), Algorithms::allreduce);
    }

    @Override
    public PendingRequest startAllreduce(Values source, Values target, Reducer reducer) {
        return start(() -> allreduce(source, target, reducer));
    }

    @Override
    public void scan(Values source, Values target, Reducer reducer) {
        checks.checkReduction(source, reducer);
        checks.checkTarget(source, target, source.count(), true);
        run(
                Kind.SCAN,
                source,
                target,
                reducer,
                0,
                source.count(),
                (s, from, to, _) -> s.orderedReductions.scan(from, to, false));
    }

    @Override
    public PendingRequest startScan(Values source, Values target, Reducer reducer) {
        return start(() -> scan(source, target, reducer));
    }

    @Override
    public void exclusiveScan(Values source, Values target, Reducer reducer) {
        checks.checkReduction(source, reducer);
        checks.checkTarget(source, target, source.count(), true);
        run(
                Kind.EXCLUSIVE_SCAN,
                source,
                target,
                reducer,
                0,
                source.count(),
                (s, from, to, _) -> s.orderedReductions.scan(from, to, true));
    }

    @Override
    public PendingRequest startExclusiveScan(Values source, Values target, Reducer reducer) {
        return start(() -> exclusiveScan(source, target, reducer));
    }

    @Override
    public void reduceScatter(Values source, Values target, Reducer reducer) {
        checks.checkReduction(source, reducer);
        checks.checkTarget(source, target, checks.blockOf(source), false);
        run(Kind.REDUCE_SCATTER, source, target, reducer, 0, source.count(), Algorithms::reduceScatter);
    }

    @Override
    public PendingRequest startReduceScatter(Values source, Values target, Reducer reducer) {
        return start(() -> reduceScatter(source, target, reducer));
    }

    @Override
    public void reduceScatterv(Parts source, Values target, Reducer reducer) {
        Values whole = source.whole();
        checks.checkReduction(whole, reducer);
        messenger.checkUsable(target, true);
        checks.checkPart(target, source, steps.sourceCuts, false);
        run(
                Kind.REDUCE_SCATTERV,
                whole,
                target,
                reducer,
                0,
                whole.count(),
                (s, from, to, _) ->
                        s.unevenMoves.scatter(s.sourceCuts.in(s.orderedReductions.reduceToFirst(from)), to, 0));
    }

    @Override
    public PendingRequest startReduceScatterv(Parts source, Values target, Reducer reducer) {
        return start(() -> reduceScatterv(source, target, reducer));
    }

    @Override
    public void gather(Values part, Values whole, int root) {
        messenger.checkUsable(part, false);
        if (checks.isRoot(root)) {
            checks.checkWhole(whole, part, true);
        }
        run(
                Kind.GATHER,
                part,
                atRoot(whole, root),
                Reduction.SUM,
                root,
                part.count(),
                (s, from, to, r) -> s.moves.gather(from, to, r));
    }

    @Override
    public PendingRequest startGather(Values part, Values whole, int root) {
        return start(() -> gather(part, whole, root));
    }

    @Override
    public void gatherv(Values part, Parts whole, int root) {
        messenger.checkUsable(part, false);
        if (checks.isRoot(root)) {
            checks.checkPart(part, whole, steps.targetCuts, true);
        }
        run(
                Kind.GATHERV,
                part,
                root == rank() ? whole.whole() : Values.NONE,
                Reduction.SUM,
                root,
                0,
                (s, from, to, r) -> s.unevenMoves.gather(from, s.targetCuts.in(to), r));
    }

    @Override
    public PendingRequest startGatherv(Values part, Parts whole, int root) {
        return start(() -> gatherv(part, whole, root));
    }

    @Override
    public void scatter(Values whole, Values part, int root) {
        messenger.checkUsable(part, true);
        if (checks.isRoot(root)) {
            checks.checkWhole(whole, part, false);
        }
        run(
                Kind.SCATTER,
                atRoot(whole, root),
                part,
                Reduction.SUM,
                root,
                part.count(),
                (s, from, to, r) -> s.moves.scatter(from, to, r));
    }

    @Override
    public PendingRequest startScatter(Values whole, Values part, int root) {
        return start(() -> scatter(whole, part, root));
    }

    @Override
    public void scatterv(Parts whole, Values part, int root) {
        messenger.checkUsable(part, true);
        if (checks.isRoot(root)) {
            checks.checkPart(part, whole, steps.sourceCuts, false);
        }
        run(
                Kind.SCATTERV,
                root == rank() ? whole.whole() : Values.NONE,
                part,
                Reduction.SUM,
                root,
                0,
                (s, from, to, r) -> s.unevenMoves.scatter(s.sourceCuts.in(from), to, r));
    }

    @Override
    public PendingRequest startScatterv(Parts whole, Values part, int root) {
        return start(() -> scatterv(whole, part, root));
    }

    @Override
    public void allgather(Values part, Values whole) {
        messenger.checkUsable(part, false);
        checks.checkWhole(whole, part, true);
        run(Kind.ALLGATHER, part, whole, Reduction.SUM, 0, part.count(), Algorithms::allgather);
    }

    @Override
    public PendingRequest startAllgather(Values part, Values whole) {
        return start(() -> allgather(part, whole));
    }

    @Override
    public void allgatherv(Values part, Parts whole) {
        messenger.checkUsable(part, false);
        checks.checkPart(part, whole, steps.targetCuts, true);
        run(
                Kind.ALLGATHERV,
                part,
                whole.whole(),
                Reduction.SUM,
                0,
                0,
                (s, from, to, _) -> s.unevenMoves.allgather(from, s.targetCuts.in(to)));
    }

    @Override
    public PendingRequest startAllgatherv(Values part, Parts whole) {
        return start(() -> allgatherv(part, whole));
    }

    @Override
    public void allToAll(Values source, Values target) {
        messenger.checkUsable(source, false);
        checks.checkTarget(source, target, checks.blockOf(source) * size(), true);
        run(
                Kind.ALL_TO_ALL,
                source,
                target,
                Reduction.SUM,
                0,
                source.count(),
                (s, from, to, _) -> s.moves.allToAll(from, to));
    }

    @Override
    public PendingRequest startAllToAll(Values source, Values target) {
        return start(() -> allToAll(source, target));
    }

    @Override
    public void allToAllv(Parts source, Parts target) {
        checks.checkParts(source, target, steps);
        run(
                Kind.ALL_TO_ALLV,
                source.whole(),
                target.whole(),
                Reduction.SUM,
                0,
                0,
                (s, from, to, _) -> s.unevenMoves.allToAll(s.sourceCuts.in(from), s.targetCuts.in(to)));
    }

    @Override
    public PendingRequest startAllToAllv(Parts source, Parts target) {
        return start(() -> allToAllv(source, target));
    }

    private Values atRoot(Values values, int root) {
        return root == rank() ? values : Values.NONE;
    }

    /** Makes a collective record its steps, in place of taking them. */
    private PendingRequest start(Runnable call) {
        RecordedSteps recorded = new RecordedSteps(messenger);
        steps = recorded;
        try {
            call.run();
        } finally {
            steps = shared.steps;
        }
        started.add(recorded);
        return recorded.start();
    }

    /** Runs a collective whose arguments have been checked. Every rank has given the same count, or 0 where counts may differ. */
    private void run(
            Kind kind, Values source, Values target, Reducer reducer, int root, long count, Algorithm algorithm) {
        begin(kind, (kind == Kind.SCATTER || kind == Kind.SCATTERV ? target : source).type(), reducer, root, count);
        try {
            boolean overwrites = (kind == Kind.ALL_TO_ALL || kind == Kind.ALL_TO_ALLV) && source.overlaps(target);
            Span to = steps.target.over(target, steps.packedTarget, false);
            Span from = kind == Kind.BROADCAST ? to : steps.source.over(source, steps.packedSource, overwrites);
            steps.hierarchy = hierarchy;
            algorithm.write(steps, from, to, root);
            steps.finish();
            if (!target.isContiguous() && !(kind == Kind.BROADCAST && root == team.rank)) {
                steps.unpack(target, to.memory());
            }
        } catch (RuntimeException | Error e) {
            messenger.abort(e);
            throw e;
        }
    }

    private void begin(Kind kind, Datatype type, Reducer reducer, int root, long count) {
        checkOpen();
        messenger.checkUsable();
        // Two collectives that are under way must differ in the part of their sequence that a tag has.
        while (!started.isEmpty()
                && (started.element().isOver() || sequence - started.element().sequence >= Tags.SEQUENCES)) {
            started.remove().awaitEnd();
        }
        steps.begin(
                Tags.ofCollective(context, sequence, kind, type, reducer, root, count), sequence, type, reducer, count);
        steps.within(team);
        if (++sequence % CALLS_PER_SWEEP == 0) {
            messenger.readInquiries(); // which a rank that never waits would otherwise store for ever
        }
    }

    @Override
    public String toString() {
        return "rank " + rank() + " of a communicator of " + size();
    }
}
