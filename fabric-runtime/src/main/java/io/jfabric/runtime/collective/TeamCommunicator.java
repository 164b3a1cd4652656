package io.jfabric.runtime.collective;

import static java.util.Objects.requireNonNull;

import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.Parts;
import io.jfabric.runtime.PendingRequest;
import io.jfabric.runtime.Reducer;
import io.jfabric.runtime.Status;
import io.jfabric.runtime.Values;
import java.util.Comparator;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A communicator, which passes each call on to its {@link TeamMessages} or its {@link CollectiveCalls}. */
final class TeamCommunicator implements Communicator {
    private final Communicators shared;
    private final Team team;
    private final int context;
    private final TeamMessages messages;
    private final CollectiveCalls calls;
    private final double[] oneDouble = new double[1];
    private final long[] oneLong = new long[1];
    private final Values doubleValue = Values.of(oneDouble);
    private final Values longValue = Values.of(oneLong);
    private boolean closed;

    TeamCommunicator(Communicators shared, Team team, int context, CollectiveCalls calls) {
        this.shared = shared;
        this.team = team;
        this.context = context;
        this.calls = calls;
        messages = new TeamMessages(shared, team, context);
    }

    private TeamMessages messages() {
        checkOpen();
        return messages;
    }

    private CollectiveCalls calls() {
        checkOpen();
        return calls;
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the communicator is closed");
        }
    }

    private PendingRequest start(Consumer<Steps> call) {
        RecordedSteps steps = new RecordedSteps(shared.messenger);
        call.accept(steps);
        calls.started(steps);
        return steps.start();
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
        if (!closed && context > 1) {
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
        calls().barrier(shared.steps);
    }

    @Override
    public PendingRequest startBarrier() {
        return start(steps -> calls().barrier(steps));
    }

    @Override
    public void broadcast(Values data, int root) {
        calls().broadcast(shared.steps, data, root);
    }

    @Override
    public PendingRequest startBroadcast(Values data, int root) {
        return start(steps -> calls().broadcast(steps, data, root));
    }

    @Override
    public void reduce(Values source, Values target, Reducer reducer, int root) {
        calls().reduce(shared.steps, source, target, reducer, root);
    }

    @Override
    public PendingRequest startReduce(Values source, Values target, Reducer reducer, int root) {
        return start(steps -> calls().reduce(steps, source, target, reducer, root));
    }

    @Override
    public void allreduce(Values source, Values target, Reducer reducer) {
        calls().allreduce(shared.steps, source, target, reducer);
    }

    @Override
    public PendingRequest startAllreduce(Values source, Values target, Reducer reducer) {
        return start(steps -> calls().allreduce(steps, source, target, reducer));
    }

    @Override
    public void scan(Values source, Values target, Reducer reducer) {
        calls().scan(shared.steps, source, target, reducer);
    }

    @Override
    public PendingRequest startScan(Values source, Values target, Reducer reducer) {
        return start(steps -> calls().scan(steps, source, target, reducer));
    }

    @Override
    public void exclusiveScan(Values source, Values target, Reducer reducer) {
        calls().exclusiveScan(shared.steps, source, target, reducer);
    }

    @Override
    public PendingRequest startExclusiveScan(Values source, Values target, Reducer reducer) {
        return start(steps -> calls().exclusiveScan(steps, source, target, reducer));
    }

    @Override
    public void reduceScatter(Values source, Values target, Reducer reducer) {
        calls().reduceScatter(shared.steps, source, target, reducer);
    }

    @Override
    public PendingRequest startReduceScatter(Values source, Values target, Reducer reducer) {
        return start(steps -> calls().reduceScatter(steps, source, target, reducer));
    }

    @Override
    public void reduceScatterv(Parts source, Values target, Reducer reducer) {
        calls().reduceScatterv(shared.steps, source, target, reducer);
    }

    @Override
    public PendingRequest startReduceScatterv(Parts source, Values target, Reducer reducer) {
        return start(steps -> calls().reduceScatterv(steps, source, target, reducer));
    }

    @Override
    public void gather(Values part, Values whole, int root) {
        calls().gather(shared.steps, part, whole, root);
    }

    @Override
    public PendingRequest startGather(Values part, Values whole, int root) {
        return start(steps -> calls().gather(steps, part, whole, root));
    }

    @Override
    public void gatherv(Values part, Parts whole, int root) {
        calls().gatherv(shared.steps, part, whole, root);
    }

    @Override
    public PendingRequest startGatherv(Values part, Parts whole, int root) {
        return start(steps -> calls().gatherv(steps, part, whole, root));
    }

    @Override
    public void scatter(Values whole, Values part, int root) {
        calls().scatter(shared.steps, whole, part, root);
    }

    @Override
    public PendingRequest startScatter(Values whole, Values part, int root) {
        return start(steps -> calls().scatter(steps, whole, part, root));
    }

    @Override
    public void scatterv(Parts whole, Values part, int root) {
        calls().scatterv(shared.steps, whole, part, root);
    }

    @Override
    public PendingRequest startScatterv(Parts whole, Values part, int root) {
        return start(steps -> calls().scatterv(steps, whole, part, root));
    }

    @Override
    public void allgather(Values part, Values whole) {
        calls().allgather(shared.steps, part, whole);
    }

    @Override
    public PendingRequest startAllgather(Values part, Values whole) {
        return start(steps -> calls().allgather(steps, part, whole));
    }

    @Override
    public void allgatherv(Values part, Parts whole) {
        calls().allgatherv(shared.steps, part, whole);
    }

    @Override
    public PendingRequest startAllgatherv(Values part, Parts whole) {
        return start(steps -> calls().allgatherv(steps, part, whole));
    }

    @Override
    public void allToAll(Values source, Values target) {
        calls().allToAll(shared.steps, source, target);
    }

    @Override
    public PendingRequest startAllToAll(Values source, Values target) {
        return start(steps -> calls().allToAll(steps, source, target));
    }

    @Override
    public void allToAllv(Parts source, Parts target) {
        calls().allToAllv(shared.steps, source, target);
    }

    @Override
    public PendingRequest startAllToAllv(Parts source, Parts target) {
        return start(steps -> calls().allToAllv(steps, source, target));
    }

    @Override
    public String toString() {
        return "rank " + rank() + " of a communicator of " + size();
    }
}
