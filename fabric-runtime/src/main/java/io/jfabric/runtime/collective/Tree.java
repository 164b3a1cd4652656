package io.jfabric.runtime.collective;

/**
 * One rank's place in the binomial tree under a root. Ranks are numbered from the root here, and the subtree of number
 * {@code n} is the {@link #span} numbers from {@code n} on. Its children are 1, 2, 4 and so on further.
 */
final class Tree {
    private final Steps steps;

    /** This rank's number. */
    int self;

    int span;

    Tree(Steps steps) {
        this.steps = steps;
    }

    void plant(int root) {
        self = steps.after(-root);
        span = self == 0 ? steps.size : Math.min(Integer.lowestOneBit(self), steps.size - self);
    }

    boolean isRoot() {
        return self == 0;
    }

    int parent() {
        return steps.after(-Integer.lowestOneBit(self));
    }

    /** Returns the distance to the child with the largest subtree, or 0. */
    int farthestChild() {
        return Integer.highestOneBit(span - 1);
    }

    int spanOfChild(int distance) {
        return Math.min(distance, span - distance);
    }

    void broadcast(Span data) {
        receiveFromAbove(data, 0, data.byteSize());
        for (int distance = farthestChild(); distance > 0; distance /= 2) {
            steps.send(steps.after(distance), data);
        }
        steps.finish();
    }

    void sendUp(Span data) {
        if (!isRoot()) {
            steps.send(parent(), data);
            steps.finish();
        }
    }

    void receiveFromAbove(Span data, long offset, long count) {
        if (!isRoot()) {
            steps.receive(parent(), data, offset, count);
            steps.finish();
        }
    }
}
