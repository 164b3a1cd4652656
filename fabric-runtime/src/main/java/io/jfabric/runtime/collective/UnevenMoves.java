package io.jfabric.runtime.collective;

/** The collectives that move parts as they lie, which suits large ones and those of different lengths. An empty part is still sent, so that counts which do not fit are noticed. */
final class UnevenMoves {
    /** Stands for the rank that has all parts of a ring, if none has. */
    static final int NOBODY = -1;

    private final Steps steps;

    UnevenMoves(Steps steps) {
        this.steps = steps;
    }

    /** Straight to the root. */
    void gather(Span part, Cuts parts, int root) {
        if (steps.rank != root) {
            steps.send(root, part);
            return;
        }
        steps.copy(part, 0, parts.whole, parts.starts[root], part.byteSize());
        for (int step = 1; step < steps.size; step++) {
            steps.receive(steps.after(step), parts, steps.after(step));
            Moves.pace(steps, step);
        }
    }

    /** Straight from the root. */
    void scatter(Cuts parts, Span part, int root) {
        if (steps.rank != root) {
            steps.receive(root, part);
            return;
        }
        for (int step = 1; step < steps.size; step++) {
            steps.send(steps.after(step), parts, steps.after(step));
            Moves.pace(steps, step);
        }
        steps.copy(parts.whole, parts.starts[root], part, 0, part.byteSize());
    }

    /** Round the ring. */
    void allgather(Span part, Cuts parts) {
        steps.copy(part, 0, parts.whole, parts.starts[steps.rank], part.byteSize());
        circulate(parts, steps.rank, NOBODY);
    }

    /** Passes each rank's own part, which is in its place, round the ring. That is cut before a rank that has them all. */
    void circulate(Cuts parts, int own, int complete) {
        for (int step = 0; step < steps.size - 1; step++) {
            if (steps.after(1) != complete) {
                steps.send(steps.after(1), parts, Math.floorMod(own - step, steps.size));
            }
            if (steps.rank != complete) {
                steps.receive(steps.after(-1), parts, Math.floorMod(own - step - 1, steps.size));
            }
            steps.finish();
        }
    }

    /** Straight to each partner. */
    void allToAll(Cuts source, Cuts target) {
        int own = steps.rank;
        for (int step = 1; step < steps.size; step++) {
            steps.send(steps.after(step), source, steps.after(step));
            steps.receive(steps.after(-step), target, steps.after(-step));
            if (step < steps.size - 1) {
                Moves.pace(steps, step);
            }
        }
        steps.copy(source.whole, source.starts[own], target.whole, target.starts[own], source.lengths[own]);
    }
}
