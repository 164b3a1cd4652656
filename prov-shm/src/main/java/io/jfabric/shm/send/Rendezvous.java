package io.jfabric.shm.send;

import static java.util.Objects.requireNonNull;

import io.jfabric.core.LinkedQueue;
import io.jfabric.core.Operation;
import org.jspecify.annotations.Nullable;

/** A send or write whose bytes stay with the sender, from its request until the receiver is done. Its link reuses it. */
final class Rendezvous extends LinkedQueue.Node {
    final int id;

    /** The operation, while this object is in use. */
    @Nullable
    Operation operation;

    /** Whether its send has been cancelled. It then has no operation, and keeps its id until the receiver is done. */
    boolean cancelled;

    /** Where the next chunk starts. */
    long position;

    int chunkLength;

    Rendezvous(int id) {
        this.id = id;
    }

    Operation operation() {
        return requireNonNull(operation);
    }
}
