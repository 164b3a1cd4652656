package io.jfabric.shm.send;

import io.jfabric.provider.operation.Operation;

/** The {@link Operation#stage} of a send. */
final class Stage {
    /** In its route's backlog. */
    static final int QUEUED = 0;

    /** Announced, and waiting for the receiver's reply. */
    static final int ANNOUNCED = 1;

    /** In the streamer's queue. */
    static final int STREAMING = 2;

    private Stage() {}
}
