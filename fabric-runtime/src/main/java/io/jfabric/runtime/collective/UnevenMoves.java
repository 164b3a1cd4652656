package io.jfabric.runtime.collective;

/** The collectives that move parts as they lie, which suits large ones and those of different lengths. An empty part is still sent, so that counts which do not fit are noticed. */
final class UnevenMoves {
    private final Steps steps;

    UnevenMoves(Steps steps) {
        this.steps = steps;
    }

    /** Straight to the root. */
    void gather(Span part, Cuts whole, int root) {
        if (steps.rank != root) {
            steps.send(root, part.memory(), part.byteOffset(), part.byteSize());
            return;
        }
        steps.copy(part.memory(), part.byteOffset(), whole.memory, whole.starts[root], part.byteSize());
        for (int step = 1; step < steps.size; step++) {
            receive(steps.after(step), whole, steps.after(step));
            Moves.pace(steps, step);
        }
    }

    /** Straight from the root. */
    void scatter(Cuts whole, Span part, int root) {
        if (steps.rank != root) {
            steps.receive(root, part.memory(), part.byteOffset(), part.byteSize());
            return;
        }
        for (int step = 1; step < steps.size; step++) {
            send(steps.after(step), whole, steps.after(step));
            Moves.pace(steps, step);
        }
        steps.copy(whole.memory, whole.starts[root], part.memory(), part.byteOffset(), part.byteSize());
    }

    /** Round the ring. */
    void allgather(Span part, Cuts whole) {
        steps.copy(part.memory(), part.byteOffset(), whole.memory, whole.starts[steps.rank], part.byteSize());
        circulate(whole);
    }

    /** Passes each rank's part, which is in its place, round the ring. */
    void circulate(Cuts whole) {
        for (int step = 0; step < steps.size - 1; step++) {
            send(steps.after(1), whole, steps.after(-step));
            receive(steps.after(-1), whole, steps.after(-step - 1));
            steps.finish();
        }
    }

    /** Straight to each partner. */
    void allToAll(Cuts source, Cuts target) {
        steps.copy(
                source.memory,
                source.starts[steps.rank],
                target.memory,
                target.starts[steps.rank],
                source.lengths[steps.rank]);
        for (int step = 1; step < steps.size; step++) {
            receive(steps.after(-step), target, steps.after(-step));
            send(steps.after(step), source, steps.after(step));
            Moves.pace(steps, step);
        }
    }

    private void send(int to, Cuts whole, int part) {
        steps.send(to, whole.memory, whole.starts[part], whole.lengths[part]);
    }

    private void receive(int from, Cuts whole, int part) {
        steps.receive(from, whole.memory, whole.starts[part], whole.lengths[part]);
    }
}
