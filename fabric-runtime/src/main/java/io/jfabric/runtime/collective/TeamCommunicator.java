package io.jfabric.runtime.collective;

import static io.jfabric.runtime.Reduction.SUM;
import static java.util.Objects.requireNonNull;

import io.jfabric.Datatype;
import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.Graph;
import io.jfabric.runtime.Group;
import io.jfabric.runtime.Message;
import io.jfabric.runtime.Parts;
import io.jfabric.runtime.PendingRequest;
import io.jfabric.runtime.Reducer;
import io.jfabric.runtime.Status;
import io.jfabric.runtime.Values;
import io.jfabric.runtime.Window;
import io.jfabric.runtime.collective.CallLog.Kind;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A communicator. It checks the arguments of each call, and passes that on to its {@link TeamCalls} or {@link TeamMessages}. */
final class TeamCommunicator implements Communicator {
    final Messenger messenger;
    final TeamCalls calls;

    private final Communicators shared;
    private final Team team;
    private final TeamMessages messages;
    private final CollectiveChecks checks;
    private final Buffers buffers;

    /** How many communicators have been created of each group, by its hash. */
    private final Map<Long, Integer> creations = new ConcurrentHashMap<>();

    TeamCommunicator(Communicators shared, Team team) {
        this.shared = shared;
        this.team = team;
        messenger = shared.messenger;
        buffers = messenger.buffers;
        calls = new TeamCalls(shared, team);
        checks = calls.checks;
        messages = new TeamMessages(shared, team);
    }

    private TeamMessages messages() {
        calls.checkOpen();
        return messages;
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
    public TeamCommunicator split(int colour, int key) {
        calls.checkOpen();
        int[] all = new int[3 * size()];
        allgather(Values.of(new int[] {colour, key, shared.newContext()}), Values.of(all));
        int[] ranks = IntStream.range(0, size())
                .filter(other -> all[3 * other] == colour && colour != UNDEFINED)
                .boxed()
                .sorted(Comparator.comparingInt(other -> all[3 * other + 1]))
                .mapToInt(Integer::intValue)
                .toArray();
        return shared.of(
                IntStream.of(ranks).map(this::worldRank).toArray(),
                IntStream.of(ranks).map(other -> all[3 * other + 2]).toArray(),
                CallLog.mix(~team.hash, colour));
    }

    @Override
    public Communicator splitByHost() {
        return split(shared.hosts[messenger.rank], 0);
    }

    @Override
    public TeamCommunicator duplicate() {
        return split(0, 0);
    }

    /** A collective needs no contexts, so the new communicator can gather its own. */
    @Override
    public Communicator create(Group group) {
        calls.checkOpen();
        if (group.difference(group()).size() > 0) {
            throw new IllegalArgumentException(group + " has ranks that this communicator has not");
        }
        int[] members = IntStream.range(0, group.rank() == UNDEFINED ? 0 : group.size())
                .map(group::worldRank)
                .toArray();
        int[] contexts = new int[members.length];
        long hash = IntStream.of(members).asLongStream().reduce(~team.id, CallLog::mix);
        Communicator created = shared.of(members, contexts, CallLog.mix(hash, creations.merge(hash, 1, Integer::sum)));
        if (members.length > 0) {
            contexts[group.rank()] = shared.newContext();
            created.allgather(Values.of(contexts).slice(group.rank(), 1), Values.of(contexts));
        }
        return created;
    }

    @Override
    public Graph graph(int[] sources, int[] destinations) {
        return Neighbourhood.over(this, sources, destinations);
    }

    @Override
    public Window allocateWindow(long count, Datatype type) {
        return TeamWindow.allocate(this, count, type);
    }

    @Override
    public Window allocateSharedWindow(long count, Datatype type) {
        return TeamWindow.allocateShared(this, shared.hosts, count, type);
    }

    @Override
    public Window createWindow(Values values) {
        return TeamWindow.over(this, values);
    }

    @Override
    public void close() {
        if (size() > 0 && team.contexts[rank()] != 0) {
            calls.close();
            messages.discardLeftovers();
        }
    }

    @Override
    public void send(Values data, int destination, int tag) {
        messages().send(requireNonNull(data), destination, tag, false);
    }

    @Override
    public void sendSynchronous(Values data, int destination, int tag) {
        messages().send(requireNonNull(data), destination, tag, true);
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
        return messages().startSend(requireNonNull(data), destination, tag, false);
    }

    @Override
    public PendingRequest startSendSynchronous(Values data, int destination, int tag) {
        return messages().startSend(requireNonNull(data), destination, tag, true);
    }

    @Override
    public PendingRequest startReceive(Values data, int source, int tag) {
        return messages().startReceive(requireNonNull(data), source, tag);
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
    public Optional<Message> tryProbeMatched(int source, int tag) {
        return Optional.ofNullable(messages().tryProbeMatched(source, tag));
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
        return Double.longBitsToDouble(allreduce(Double.doubleToRawLongBits(value), true, reducer));
    }

    @Override
    public long allreduce(long value, Reducer reducer) {
        return allreduce(value, false, reducer);
    }

    private long allreduce(long bits, boolean isDouble, Reducer reducer) {
        Steps steps = calls.begin();
        try {
            Values value = isDouble ? steps.asDouble : steps.asLong;
            checks.checkReduction(value, reducer);
            steps.number[0] = bits;
            calls.run(steps, Kind.ALLREDUCE, value, value, null, reducer, 0, 1, Algorithms::allreduce);
            return steps.number[0];
        } finally {
            calls.end(steps);
        }
    }

    @Override
    public void barrier() {
        calls.run(Kind.BARRIER, Values.NONE, Values.NONE, SUM, 0, 0, (s, _, _, _) -> Algorithms.barrier(s));
    }

    @Override
    public PendingRequest startBarrier() {
        return calls.start(() -> barrier());
    }

    @Override
    public void broadcast(Values data, int root) {
        buffers.check(data, !checks.isRoot(root));
        calls.run(Kind.BROADCAST, data, data, SUM, root, data.count(), (s, _, to, r) -> Algorithms.broadcast(s, to, r));
    }

    @Override
    public PendingRequest startBroadcast(Values data, int root) {
        return calls.start(() -> broadcast(data, root));
    }

    @Override
    public void reduce(Values source, Values target, Reducer reducer, int root) {
        checks.checkReduction(source, reducer);
        if (checks.isRoot(root)) {
            checks.checkTarget(source, target, source.count());
        }
        calls.run(Kind.REDUCE, source, atRoot(target, root), reducer, root, source.count(), Algorithms::reduce);
    }

    @Override
    public PendingRequest startReduce(Values source, Values target, Reducer reducer, int root) {
        return calls.start(() -> reduce(source, target, reducer, root));
    }

    @Override
    public void allreduce(Values source, Values target, Reducer reducer) {
        checks.checkReduction(source, reducer);
        checks.checkTarget(source, target, source.count());
        calls.run(Kind.ALLREDUCE, source, target, reducer, 0, source.count(), Algorithms::allreduce);
    }

    @Override
    public PendingRequest startAllreduce(Values source, Values target, Reducer reducer) {
        return calls.start(() -> allreduce(source, target, reducer));
    }

    @Override
    public void scan(Values source, Values target, Reducer reducer) {
        checks.checkScan(source, target, reducer);
        calls.run(
                Kind.SCAN,
                source,
                target,
                reducer,
                0,
                source.count(),
                (s, in, out, _) -> s.orderedReductions.scan(in, out, false));
    }

    @Override
    public PendingRequest startScan(Values source, Values target, Reducer reducer) {
        return calls.start(() -> scan(source, target, reducer));
    }

    @Override
    public void exclusiveScan(Values source, Values target, Reducer reducer) {
        checks.checkScan(source, target, reducer);
        calls.run(
                Kind.EXCLUSIVE_SCAN,
                source,
                target,
                reducer,
                0,
                source.count(),
                (s, in, out, _) -> s.orderedReductions.scan(in, out, true));
    }

    @Override
    public PendingRequest startExclusiveScan(Values source, Values target, Reducer reducer) {
        return calls.start(() -> exclusiveScan(source, target, reducer));
    }

    @Override
    public void reduceScatter(Values source, Values target, Reducer reducer) {
        checks.checkReduction(source, reducer);
        checks.checkTarget(source, target, CollectiveChecks.blockOf(source, size()));
        calls.run(Kind.REDUCE_SCATTER, source, target, reducer, 0, source.count(), Algorithms::reduceScatter);
    }

    @Override
    public PendingRequest startReduceScatter(Values source, Values target, Reducer reducer) {
        return calls.start(() -> reduceScatter(source, target, reducer));
    }

    @Override
    public void reduceScatterv(Parts source, Values target, Reducer reducer) {
        checks.checkReduction(source.whole(), reducer);
        buffers.check(target, true);
        Steps steps = calls.begin();
        try {
            Values whole = checks.locate(source, target, steps.sourceCuts, false);
            calls.run(
                    steps,
                    Kind.REDUCE_SCATTERV,
                    whole,
                    target,
                    null,
                    reducer,
                    0,
                    whole.count(),
                    (s, in, out, _) ->
                            s.unevenMoves.scatter(s.sourceCuts.in(s.orderedReductions.reduceToFirst(in)), out, 0));
        } finally {
            calls.end(steps);
        }
    }

    @Override
    public PendingRequest startReduceScatterv(Parts source, Values target, Reducer reducer) {
        return calls.start(() -> reduceScatterv(source, target, reducer));
    }

    @Override
    public void gather(Values part, Values whole, int root) {
        buffers.check(part, false);
        if (checks.isRoot(root)) {
            checks.checkWhole(whole, part, size(), true);
        }
        calls.run(
                Kind.GATHER,
                part,
                atRoot(whole, root),
                SUM,
                root,
                part.count(),
                (s, in, out, r) -> s.moves.gather(in, out, r));
    }

    @Override
    public PendingRequest startGather(Values part, Values whole, int root) {
        return calls.start(() -> gather(part, whole, root));
    }

    @Override
    public void gatherv(Values part, Parts whole, int root) {
        buffers.check(part, false);
        Steps steps = calls.begin();
        try {
            Values target = checks.isRoot(root) ? checks.locate(whole, part, steps.targetCuts, true) : Values.NONE;
            calls.run(
                    steps,
                    Kind.GATHERV,
                    part,
                    target,
                    steps.targetCuts,
                    SUM,
                    root,
                    0,
                    (s, in, out, r) -> s.unevenMoves.gather(in, s.targetCuts.in(out), r));
        } finally {
            calls.end(steps);
        }
    }

    @Override
    public PendingRequest startGatherv(Values part, Parts whole, int root) {
        return calls.start(() -> gatherv(part, whole, root));
    }

    @Override
    public void scatter(Values whole, Values part, int root) {
        buffers.check(part, true);
        if (checks.isRoot(root)) {
            checks.checkWhole(whole, part, size(), false);
        }
        calls.run(
                Kind.SCATTER,
                atRoot(whole, root),
                part,
                SUM,
                root,
                part.count(),
                (s, in, out, r) -> s.moves.scatter(in, out, r));
    }

    @Override
    public PendingRequest startScatter(Values whole, Values part, int root) {
        return calls.start(() -> scatter(whole, part, root));
    }

    @Override
    public void scatterv(Parts whole, Values part, int root) {
        buffers.check(part, true);
        Steps steps = calls.begin();
        try {
            Values source = checks.isRoot(root) ? checks.locate(whole, part, steps.sourceCuts, false) : Values.NONE;
            calls.run(
                    steps,
                    Kind.SCATTERV,
                    source,
                    part,
                    null,
                    SUM,
                    root,
                    0,
                    (s, in, out, r) -> s.unevenMoves.scatter(s.sourceCuts.in(in), out, r));
        } finally {
            calls.end(steps);
        }
    }

    @Override
    public PendingRequest startScatterv(Parts whole, Values part, int root) {
        return calls.start(() -> scatterv(whole, part, root));
    }

    @Override
    public void allgather(Values part, Values whole) {
        buffers.check(part, false);
        checks.checkWhole(whole, part, size(), true);
        calls.run(Kind.ALLGATHER, part, whole, SUM, 0, part.count(), Algorithms::allgather);
    }

    @Override
    public PendingRequest startAllgather(Values part, Values whole) {
        return calls.start(() -> allgather(part, whole));
    }

    @Override
    public void allgatherv(Values part, Parts whole) {
        buffers.check(part, false);
        Steps steps = calls.begin();
        try {
            Values target = checks.locate(whole, part, steps.targetCuts, true);
            calls.run(
                    steps,
                    Kind.ALLGATHERV,
                    part,
                    target,
                    steps.targetCuts,
                    SUM,
                    0,
                    0,
                    (s, in, out, _) -> s.unevenMoves.allgather(in, s.targetCuts.in(out)));
        } finally {
            calls.end(steps);
        }
    }

    @Override
    public PendingRequest startAllgatherv(Values part, Parts whole) {
        return calls.start(() -> allgatherv(part, whole));
    }

    @Override
    public void allToAll(Values source, Values target) {
        buffers.check(source, false);
        checks.checkTarget(source, target, CollectiveChecks.blockOf(source, size()) * size());
        calls.run(
                Kind.ALL_TO_ALL, source, target, SUM, 0, source.count(), (s, in, out, _) -> s.moves.allToAll(in, out));
    }

    @Override
    public PendingRequest startAllToAll(Values source, Values target) {
        return calls.start(() -> allToAll(source, target));
    }

    @Override
    public void allToAllv(Parts source, Parts target) {
        Steps steps = calls.begin();
        try {
            Values from = checks.locate(source, size(), steps.sourceCuts, false);
            Values to = checks.locate(target, size(), steps.targetCuts, true);
            if (from.type() != to.type() || steps.sourceCuts.lengths[rank()] != steps.targetCuts.lengths[rank()]) {
                throw new IllegalArgumentException(
                        "the source and the target differ in their type, or in the count of this rank's own part");
            }
            calls.run(
                    steps,
                    Kind.ALL_TO_ALLV,
                    from,
                    to,
                    steps.targetCuts,
                    SUM,
                    0,
                    0,
                    (s, in, out, _) -> s.unevenMoves.allToAll(s.sourceCuts.in(in), s.targetCuts.in(out)));
        } finally {
            calls.end(steps);
        }
    }

    @Override
    public PendingRequest startAllToAllv(Parts source, Parts target) {
        return calls.start(() -> allToAllv(source, target));
    }

    private Values atRoot(Values values, int root) {
        return root == rank() ? values : Values.NONE;
    }

    @Override
    public String toString() {
        return size() == 0 ? "a communicator without this rank" : "rank " + rank() + " of a communicator of " + size();
    }
}
