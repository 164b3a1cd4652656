package io.jfabric.runtime.collective;

import java.util.HashMap;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The collectives of a team on several hosts. Each works within every host first, then among the hosts' leaders, and then within the
 * hosts again, so that only the leaders use the network. A leader is the first rank of its host.
 */
final class Hierarchy {
    private final Team local;
    private final Team leaders;

    // For each rank of the whole team: its host's place among the leaders, and its own place on that host.
    private final int[] hostOf;
    private final int[] placeOf;
    private final int[] ranksOn;
    private final int rank;
    private final boolean isInRankOrder;

    private Hierarchy(Team all, int[] hostOf, int hosts) {
        this.hostOf = hostOf;
        rank = all.rank;
        placeOf = new int[hostOf.length];
        ranksOn = new int[hosts];
        for (int other = 0; other < hostOf.length; other++) {
            placeOf[other] = ranksOn[hostOf[other]]++;
        }
        local = team(all, other -> hostOf[other] == hostOf[rank]);
        leaders = team(all, other -> placeOf[other] == 0);
        isInRankOrder = IntStream.range(1, hostOf.length).allMatch(other -> hostOf[other - 1] <= hostOf[other]);
    }

    private static Team team(Team all, IntPredicate isMember) {
        return new Team(
                IntStream.range(0, all.members.length)
                        .filter(isMember)
                        .map(other -> all.members[other])
                        .toArray(),
                all.contexts,
                all.members[all.rank],
                all.id);
    }

    /** Returns the hierarchy of a team, or {@code null} if it has one host, or one rank on each. */
    static @Nullable Hierarchy of(Team all, int[] hostsInJob) {
        Map<Integer, Integer> numbers = new HashMap<>();
        int[] hostOf = IntStream.of(all.members)
                .map(member -> numbers.computeIfAbsent(hostsInJob[member], _ -> numbers.size()))
                .toArray();
        return numbers.size() <= 1 || numbers.size() == hostOf.length
                ? null
                : new Hierarchy(all, hostOf, numbers.size());
    }

    /** Makes the leaders the team of the next steps, and tells whether this rank is one. */
    private boolean leads(Steps steps) {
        steps.finish();
        steps.within(local.rank == 0 ? leaders : local);
        return local.rank == 0;
    }

    private Steps onHost(Steps steps) {
        steps.finish();
        steps.within(local);
        return steps;
    }

    void barrier(Steps steps) {

        onHost(steps).reductions.reduce(Span.NONE, Span.NONE, 0);
        if (leads(steps)) {
            steps.moves.barrier();
        }
        onHost(steps).moves.broadcast(Span.NONE, 0);
    }

    void broadcast(Steps steps, Span data, int root) {
        boolean besideRoot = hostOf[rank] == hostOf[root];
        if (besideRoot) {
            onHost(steps).moves.broadcast(data, placeOf[root]);
        }
        if (leads(steps)) {
            steps.moves.broadcast(data, hostOf[root]);
        }
        if (!besideRoot) {
            onHost(steps).moves.broadcast(data, 0);
        }
    }

    void reduce(Steps steps, Span source, Span target, int root) {
        Span sum = local.rank == 0 ? steps.third.like(source) : Span.NONE;
        onHost(steps).reductions.reduce(source, sum, 0);
        if (leads(steps)) {
            steps.reductions.reduce(sum, rank == root ? target : sum, hostOf[root]);
        }
        if (rank == root && local.rank != 0) {
            onHost(steps).receive(0, target);
        } else if (rank != root && local.rank == 0 && hostOf[rank] == hostOf[root]) {
            onHost(steps).send(placeOf[root], sum);
        }
    }

    void allreduce(Steps steps, Span source, Span target) {
        onHost(steps).reductions.reduce(source, target, 0);
        if (leads(steps)) {
            steps.reductions.allreduce(target, target);
        }
        onHost(steps).moves.broadcast(target, 0);
    }

    /** Does nothing, and says so, unless the ranks of each host follow each other. */
    boolean tryAllgather(Steps steps, Span part, Span whole) {
        if (!isInRankOrder) {
            return false;
        }
        long block = part.byteSize();
        long start = whole.byteOffset() + (rank - local.rank) * block;
        Span ours = steps.partial.set(whole.memory(), start, part.count() * local.members.length, part.type());
        onHost(steps).moves.gather(part, ours, 0);
        if (leads(steps)) {
            Cuts hosts = steps.targetCuts.in(whole);
            hosts.reserve(ranksOn.length);
            for (int host = 0; host < ranksOn.length; host++) {
                hosts.starts[host] = host == 0 ? 0 : hosts.end(host - 1);
                hosts.lengths[host] = ranksOn[host] * block;
            }
            steps.unevenMoves.circulate(hosts, steps.rank, UnevenMoves.NOBODY);
        }
        onHost(steps).moves.broadcast(whole, 0);
        return true;
    }
}
