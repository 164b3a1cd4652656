package io.jfabric.runtime.collective;

import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.Graph;
import io.jfabric.runtime.Parts;
import io.jfabric.runtime.PendingRequest;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Values;
import io.jfabric.runtime.collective.CallLog.Kind;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A graph. Its collectives go straight to each neighbour. */
public final class Neighbourhood implements Graph {
    private final TeamCommunicator communicator;
    private final TeamCalls calls;
    private final CollectiveChecks checks;
    private final int[] sources;
    private final int[] destinations;
    private final Algorithms.Algorithm toNeighbours = this::write;

    /** What turns the place of a send into that of its receive, where one neighbour stands in several places. */
    private final int mirror;

    /** Takes over a communicator. On a grid, what is sent in one direction comes from the opposite one. */
    public Neighbourhood(Communicator communicator, int[] sources, int[] destinations, boolean isGrid) {
        this.communicator = (TeamCommunicator) communicator;
        this.sources = sources.clone();
        this.destinations = destinations.clone();
        calls = this.communicator.calls;
        checks = calls.checks;
        mirror = isGrid ? 1 : 0;
    }

    /** Makes a graph, or throws on all ranks if the two ends of some edge do not both name it. */
    static Graph over(TeamCommunicator ranks, int[] sources, int[] destinations) {
        IntStream.concat(IntStream.of(sources), IntStream.of(destinations)).forEach(ranks.calls.team::checkRank);
        long balance = IntStream.of(destinations)
                        .mapToLong(to -> edge(ranks.rank(), to))
                        .sum()
                - IntStream.of(sources)
                        .mapToLong(from -> edge(from, ranks.rank()))
                        .sum();
        if (ranks.allreduce(balance, Reduction.SUM) != 0) {
            throw new IllegalArgumentException("the ranks' sources and destinations are not the same edges");
        }
        return new Neighbourhood(ranks.duplicate(), sources, destinations, false);
    }

    private static long edge(int from, int to) {
        return CallLog.mix(1, (long) from << Integer.SIZE | to);
    }

    @Override
    public Communicator communicator() {
        return communicator;
    }

    @Override
    public int[] sources() {
        return sources.clone();
    }

    @Override
    public int[] destinations() {
        return destinations.clone();
    }

    @Override
    public void allgather(Values part, Values whole) {
        checks.buffers().check(part, false);
        checks.checkWhole(whole, part, sources.length, true);
        exchange(Kind.NEIGHBOUR_ALLGATHER, part, null, whole, null);
    }

    @Override
    public void allgatherv(Values part, Parts whole) {
        exchange(Kind.NEIGHBOUR_ALLGATHERV, part, null, whole.whole(), whole);
    }

    @Override
    public void allToAll(Values source, Values target) {
        var _ = CollectiveChecks.blockOf(source, destinations.length)
                + CollectiveChecks.blockOf(target, sources.length);
        exchange(Kind.NEIGHBOUR_ALL_TO_ALL, source, null, target, null);
    }

    @Override
    public void allToAllv(Parts source, Parts target) {
        exchange(Kind.NEIGHBOUR_ALL_TO_ALLV, source.whole(), source, target.whole(), target);
    }

    private void exchange(
            Kind kind, Values source, @Nullable Parts sourceParts, Values target, @Nullable Parts targetParts) {
        checks.buffers().check(source, false);
        checks.buffers().check(target, true);
        CollectiveChecks.checkCount(target, source.type(), target.count());
        Steps steps = calls.begin();
        try {
            if (sourceParts != null) {
                steps.sourceCuts.locate(sourceParts, destinations.length);
            } else if (kind == Kind.NEIGHBOUR_ALL_TO_ALL) {
                steps.sourceCuts.evenly(source.count(), source.type(), destinations.length);
            } else {
                steps.sourceCuts.repeat(source.byteSize(), destinations.length);
            }
            if (targetParts != null) {
                steps.targetCuts.locate(targetParts, sources.length);
            } else {
                steps.targetCuts.evenly(target.count(), target.type(), sources.length);
            }
            calls.run(steps, kind, source, target, steps.targetCuts, Reduction.SUM, 0, 0, toNeighbours);
        } finally {
            calls.end(steps);
        }
    }

    private void write(Steps steps, Span from, Span to, int root) {
        for (int i = 0; i < sources.length; i++) {
            if (sources[i ^ mirror] != Communicator.NO_RANK) {
                steps.receive(sources[i ^ mirror], steps.targetCuts.in(to), i ^ mirror);
            }
        }
        for (int i = 0; i < destinations.length; i++) {
            if (destinations[i] != Communicator.NO_RANK) {
                steps.send(destinations[i], steps.sourceCuts.in(from), i);
            }
        }
    }

    @Override
    public PendingRequest startAllgather(Values part, Values whole) {
        return calls.start(() -> allgather(part, whole));
    }

    @Override
    public PendingRequest startAllgatherv(Values part, Parts whole) {
        return calls.start(() -> allgatherv(part, whole));
    }

    @Override
    public PendingRequest startAllToAll(Values source, Values target) {
        return calls.start(() -> allToAll(source, target));
    }

    @Override
    public PendingRequest startAllToAllv(Parts source, Parts target) {
        return calls.start(() -> allToAllv(source, target));
    }

    @Override
    public void close() {
        communicator.close();
    }
}
