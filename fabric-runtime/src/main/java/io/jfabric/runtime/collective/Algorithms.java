package io.jfabric.runtime.collective;

import org.jspecify.annotations.Nullable;

/** Writes each collective as steps, by the algorithm that suits the team's hosts and the reducer. */
final class Algorithms {
    /** One of the methods here. Those that have no root ignore it. */
    interface Algorithm {
        void write(Algorithms algorithms, Steps steps, Span from, Span to, int root);
    }

    private final @Nullable Hierarchy hierarchy;

    Algorithms(@Nullable Hierarchy hierarchy) {
        this.hierarchy = hierarchy;
    }

    void barrier(Steps steps) {
        if (hierarchy == null) {
            steps.moves.barrier();
        } else {
            hierarchy.barrier(steps);
        }
    }

    void broadcast(Steps steps, Span data, int root) {
        if (hierarchy == null) {
            steps.moves.broadcast(data, root);
        } else {
            hierarchy.broadcast(steps, data, root);
        }
    }

    void reduce(Steps steps, Span from, Span to, int root) {
        if (steps.needsRankOrder()) {
            steps.orderedReductions.reduce(from, to, root);
        } else if (hierarchy == null) {
            steps.reductions.reduce(from, to, root);
        } else {
            hierarchy.reduce(steps, from, to, root);
        }
    }

    void allreduce(Steps steps, Span from, Span to, int root) {
        if (steps.needsRankOrder()) {
            steps.orderedReductions.reduce(from, to, 0);
            broadcast(steps, to, 0);
        } else if (hierarchy == null) {
            steps.reductions.allreduce(from, to);
        } else {
            hierarchy.allreduce(steps, from, to);
        }
    }

    void reduceScatter(Steps steps, Span from, Span to, int root) {
        if (steps.needsRankOrder()) {
            steps.moves.scatter(reduceToFirst(steps, from), to, 0);
        } else {
            steps.reductions.reduceScatter(from, to);
        }
    }

    void reduceScatterv(Steps steps, Span from, Span to, int root) {
        scatterv(steps, reduceToFirst(steps, from), to, 0);
    }

    private static Span reduceToFirst(Steps steps, Span from) {
        return steps.partial.set(steps.orderedReductions.reduceToFirst(from), 0, from.count(), from.type());
    }

    void gatherv(Steps steps, Span from, Span to, int root) {
        steps.unevenMoves.gather(from, steps.targetCuts.in(to, steps.rank == root ? steps.size : 0), root);
    }

    void scatterv(Steps steps, Span from, Span to, int root) {
        steps.unevenMoves.scatter(steps.sourceCuts.in(from, steps.rank == root ? steps.size : 0), to, root);
    }

    void allgather(Steps steps, Span from, Span to, int root) {
        if (hierarchy == null || !hierarchy.tryAllgather(steps, from, to)) {
            steps.moves.allgather(from, to);
        }
    }

    void allgatherv(Steps steps, Span from, Span to, int root) {
        steps.unevenMoves.allgather(from, steps.targetCuts.in(to, steps.size));
    }

    void allToAllv(Steps steps, Span from, Span to, int root) {
        steps.unevenMoves.allToAll(steps.sourceCuts.in(from, steps.size), steps.targetCuts.in(to, steps.size));
    }

    void scan(Steps steps, Span from, Span to, int root) {
        steps.orderedReductions.scan(from, to, false);
    }

    void exclusiveScan(Steps steps, Span from, Span to, int root) {
        steps.orderedReductions.scan(from, to, true);
    }

    void gather(Steps steps, Span from, Span to, int root) {
        steps.moves.gather(from, to, root);
    }

    void scatter(Steps steps, Span from, Span to, int root) {
        steps.moves.scatter(from, to, root);
    }

    void allToAll(Steps steps, Span from, Span to, int root) {
        steps.moves.allToAll(from, to);
    }
}
