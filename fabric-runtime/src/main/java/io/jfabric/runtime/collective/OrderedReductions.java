package io.jfabric.runtime.collective;

import io.jfabric.Memory;

/** The collectives that combine values in the order of the ranks, as scans and the application's own functions need. */
final class OrderedReductions {
    private final Steps steps;
    private final Tree tree;

    OrderedReductions(Steps steps) {
        this.steps = steps;
        tree = new Tree(steps);
    }

    /** Up the tree under rank 0, whose subtrees are runs of ranks. Returns where the result starts there, in scratch space. */
    Memory reduceToFirst(Span source) {
        long length = source.byteSize();
        Memory sum = steps.third.atLeast(length);
        tree.plant(0);
        steps.copy(source.memory(), source.byteOffset(), sum, 0, length);
        for (int distance = 1; distance < tree.span; distance *= 2) {
            Memory later = steps.first.atLeast(length);
            steps.receive(steps.after(distance), later, 0, length);
            steps.finish();
            steps.combine(sum, 0, later, sum, 0, length);
        }
        tree.sendUp(sum, 0, length);
        return sum;
    }

    /** The same, and then on to the root. */
    void reduce(Span source, Span target, int root) {
        Memory sum = reduceToFirst(source);
        if (root == 0 && steps.rank == 0) {
            steps.copy(sum, 0, target.memory(), target.byteOffset(), source.byteSize());
        } else if (steps.rank == 0) {
            steps.send(root, sum, 0, source.byteSize());
        } else if (steps.rank == root) {
            steps.receive(0, target.memory(), target.byteOffset(), source.byteSize());
        }
        steps.finish();
    }

    /** By doubling: after each step, a rank has combined twice as many of those before it. An exclusive scan then passes that on by one. */
    void scan(Span source, Span target, boolean exclusive) {
        long length = source.byteSize();
        Memory sum = steps.first.atLeast(length);
        Memory earlier = steps.second.atLeast(length);
        steps.copy(source.memory(), source.byteOffset(), sum, 0, length);
        for (int distance = 1; distance < steps.size; distance *= 2) {
            pass(distance, sum, earlier, 0, length);
            if (steps.rank >= distance) {
                steps.combine(earlier, 0, sum, earlier, 0, length);
                Memory spent = sum;
                sum = earlier;
                earlier = spent;
            }
        }
        if (exclusive) {
            pass(1, sum, target.memory(), target.byteOffset(), length);
        } else {
            steps.copy(sum, 0, target.memory(), target.byteOffset(), length);
        }
    }

    private void pass(int distance, Memory outgoing, Memory incoming, long at, long length) {
        if (steps.rank + distance < steps.size) {
            steps.send(steps.rank + distance, outgoing, 0, length);
        }
        if (steps.rank >= distance) {
            steps.receive(steps.rank - distance, incoming, at, length);
        }
        steps.finish();
    }
}
