package io.jfabric.shm.send;

import io.jfabric.core.Operation;

/** The {@link Operation#stage} of an outgoing operation. */
final class Stage {
    /** In its route's backlog. */
    static final int QUEUED = 0;

    /** Sent as a rendezvous request, and waiting until the receiver is done. */
    static final int REQUESTED = 1;

    /** The same for the offer of a write. It is still first in the backlog. */
    static final int OFFERED = 2;

    /** An access that has more records to write. It is still first in the backlog. */
    static final int CONTINUING = 3;

    /** Written whole, and waiting for its receipt. */
    static final int SENT = 4;

    private Stage() {}
}
