package io.jfabric.runtime.collective;

import io.jfabric.Memory;

/**
 * One rank's place in the binomial tree under a root. Ranks are numbered from the root here, and the subtree of number
 * {@code n} is the {@link #span} numbers from {@code n} on. Its children are 1, 2, 4 and so on further.
 */
final class Tree {
    private final Exchange exchange;

    /** This rank's number. */
    int self;

    int span;

    Tree(Exchange exchange) {
        this.exchange = exchange;
    }

    void plant(int root) {
        self = exchange.after(-root);
        span = self == 0 ? exchange.size : Math.min(Integer.lowestOneBit(self), exchange.size - self);
    }

    boolean isRoot() {
        return self == 0;
    }

    int parent() {
        return exchange.after(-Integer.lowestOneBit(self));
    }

    /** Returns the distance to the child with the largest subtree, or 0. */
    int farthestChild() {
        return Integer.highestOneBit(span - 1);
    }

    int spanOfChild(int distance) {
        return Math.min(distance, span - distance);
    }

    /** Lets the root go on only once every rank has come. */
    void confirm() {
        for (int distance = 1; distance < span; distance *= 2) {
            exchange.receive(exchange.after(distance), Memory.NONE, 0, 0);
        }
        exchange.finish();
        sendUp(Memory.NONE, 0, 0);
    }

    /** Lets the others go on only once the root has. */
    void release() {
        broadcast(Memory.NONE, 0, 0);
    }

    void broadcast(Memory memory, long offset, long count) {
        receiveFromAbove(memory, offset, count);
        for (int distance = farthestChild(); distance > 0; distance /= 2) {
            exchange.send(exchange.after(distance), memory, offset, count);
        }
        exchange.finish();
    }

    void sendUp(Memory memory, long offset, long count) {
        if (!isRoot()) {
            exchange.send(parent(), memory, offset, count);
            exchange.finish();
        }
    }

    void receiveFromAbove(Memory memory, long offset, long count) {
        if (!isRoot()) {
            exchange.receive(parent(), memory, offset, count);
            exchange.finish();
        }
    }
}
