package io.jfabric.runtime.collective;

/** The collectives whose algorithm depends on the team's hosts, or on the reducer. */
final class Algorithms {
    /** Writes a collective as steps. Those that have no root ignore it. */
    interface Algorithm {
        void write(Steps steps, Span from, Span to, int root);
    }

    private Algorithms() {}

    static void barrier(Steps steps) {
        if (steps.hierarchy == null) {
            steps.moves.barrier();
        } else {
            steps.hierarchy.barrier(steps);
        }
    }

    static void broadcast(Steps steps, Span data, int root) {
        if (steps.hierarchy == null) {
            steps.moves.broadcast(data, root);
        } else {
            steps.hierarchy.broadcast(steps, data, root);
        }
    }

    static void reduce(Steps steps, Span from, Span to, int root) {
        if (steps.needsRankOrder()) {
            steps.orderedReductions.reduce(from, to, root);
        } else if (steps.hierarchy == null) {
            steps.reductions.reduce(from, to, root);
        } else {
            steps.hierarchy.reduce(steps, from, to, root);
        }
    }

    static void allreduce(Steps steps, Span from, Span to, int root) {
        if (steps.needsRankOrder()) {
            steps.butterfly.allreduce(from, to);
        } else if (steps.hierarchy == null) {
            steps.reductions.allreduce(from, to);
        } else {
            steps.hierarchy.allreduce(steps, from, to);
        }
    }

    static void reduceScatter(Steps steps, Span from, Span to, int root) {
        if (steps.needsRankOrder()) {
            steps.moves.scatter(steps.orderedReductions.reduceToFirst(from), to, 0);
        } else {
            steps.reductions.reduceScatter(from, to);
        }
    }

    static void allgather(Steps steps, Span from, Span to, int root) {
        if (steps.hierarchy == null || !steps.hierarchy.tryAllgather(steps, from, to)) {
            steps.moves.allgather(from, to);
        }
    }
}
