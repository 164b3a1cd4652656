package io.jfabric.shm.send;

import io.jfabric.provider.Operation;

/** The {@link Operation#stage} of an outgoing operation. */
final class Stage {
    /** In its route's backlog. */
    static final int QUEUED = 0;

    /** Sent as a rendezvous request, and waiting for the receiver's reply. */
    static final int REQUESTED = 1;

    /** In the streamer's queue. */
    static final int STREAMING = 2;

    /** A write whose offer has not been answered. It is still first in the backlog. */
    static final int OFFERED = 3;

    /** An access that has more records to write. It is still first in the backlog. */
    static final int CONTINUING = 4;

    /** Written whole, and waiting for its receipt. */
    static final int SENT = 5;

    private Stage() {}
}
