package io.jfabric.runtime.collective;

/** The collectives that combine values in the order of the ranks, as scans and the application's own functions need. */
final class OrderedReductions {
    private final Steps steps;
    private final Tree tree;

    OrderedReductions(Steps steps) {
        this.steps = steps;
        tree = new Tree(steps);
    }

    /** Up the tree under rank 0, whose subtrees are runs of ranks. Returns the scratch space that has the result there. */
    Span reduceToFirst(Span source) {
        Span sum = steps.third.like(source);
        tree.plant(0);
        steps.copy(source, sum);
        for (int distance = 1; distance < tree.span; distance *= 2) {
            steps.combine(sum, steps.fetch(steps.after(distance), source.byteSize()), sum);
        }
        tree.sendUp(sum);
        return sum;
    }

    /** The same, and then on to the root. */
    void reduce(Span source, Span target, int root) {
        Span sum = reduceToFirst(source);
        if (root == 0 && steps.rank == 0) {
            steps.copy(sum, target);
        } else if (steps.rank == 0) {
            steps.send(root, sum);
        } else if (steps.rank == root) {
            steps.receive(0, target);
        }
        steps.finish();
    }

    /** By doubling: after each step, a rank has combined twice as many of those before it. An exclusive scan then passes that on by one. */
    void scan(Span source, Span target, boolean exclusive) {
        Span sum = steps.first.like(source);
        Span earlier = steps.second.like(source);
        steps.copy(source, sum);
        for (int distance = 1; distance < steps.size; distance *= 2) {
            pass(distance, sum, earlier);
            if (steps.rank >= distance) {
                steps.combine(earlier, sum, earlier);
                Span spent = sum;
                sum = earlier;
                earlier = spent;
            }
        }
        if (exclusive) {
            pass(1, sum, target);
        } else {
            steps.copy(sum, target);
        }
    }

    private void pass(int distance, Span outgoing, Span incoming) {
        if (steps.rank + distance < steps.size) {
            steps.send(steps.rank + distance, outgoing);
        }
        if (steps.rank >= distance) {
            steps.receive(steps.rank - distance, incoming);
        }
        steps.finish();
    }
}
