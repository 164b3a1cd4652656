package io.jfabric.verbs.card;

import io.jfabric.Address;
import io.jfabric.core.LinkedQueue;
import io.jfabric.net.device.Path;
import io.jfabric.spi.Failure;
import org.jspecify.annotations.Nullable;

/** An endpoint's dealings with one peer, from the first call until either side gives up. Connections come and go within it. */
final class VerbsSession extends LinkedQueue.Node implements Path {
    // The lanes.
    static final int PACKETS = 0;
    static final int RDMA = 1;
    static final int LANES = 2;

    final VerbsAddress place;
    final long number;
    private final Address peer;

    /** The session with the same peer that has ended before this one began, until the engine has been told of that. */
    @Nullable
    VerbsSession predecessor;

    /** Why it has ended. */
    volatile @Nullable Failure failure;

    /** Whether the peer has said that it is going, so that it cannot miss what has not arrived. */
    volatile boolean isPeerLeaving;

    // The endpoint's thread changes these, and the requesters only under the monitor.
    final @Nullable Requester[] requesters = new Requester[LANES];

    /** Whether the engine wants to hear no more of it. */
    boolean isForgotten;

    // Whether its requesters have been stopped, and when; and whether they have gone.
    boolean isStopped;
    long stoppedAt;
    boolean isOver;

    // The switchboard's monitor guards the rest.
    final @Nullable Responder[] responders = new Responder[LANES];
    final int[] latestCalls = new int[LANES];
    long peersNumber;
    int calls;
    int retiredCount;

    /** When the peer was last known to be there, as far as no open requester shows that. */
    long heardAt;

    /** The datagrams in a row for which there has been no way. */
    int deadEnds;

    VerbsSession(Address peer, long number) {
        this.peer = peer;
        this.number = number;
        place = VerbsAddress.of(peer);
    }

    @Override
    public Address address() {
        return peer;
    }

    /** Tells whether packets that the engine has been given back, and has promised, are not known to have arrived. */
    boolean hasUntakenPromises() {
        Requester packets = requesters[PACKETS];
        return packets != null && packets.hasUntakenPromises();
    }
}
