package io.jfabric.core.endpoint;

import io.jfabric.core.EndpointTransport;
import io.jfabric.core.matching.Matcher;
import io.jfabric.core.operation.CompletionWriter;
import io.jfabric.core.operation.DefaultPeerState;
import io.jfabric.core.operation.OperationPool;
import io.jfabric.spi.Failure;
import java.util.ArrayList;
import java.util.List;

/** The peers that have gone while receives were directed at them, or whose departure is to be reported. They wait for the top of progress. */
final class LostPeers {
    /** A receive that is posted after the loss makes contact anew, so only those before some sequence fail. */
    private record Loss(DefaultPeerState peer, long beforeSequence, Failure failure) {}

    private final OperationPool operations;
    private final Matcher matcher;
    private final CompletionWriter writer;
    private List<Loss> queue = new ArrayList<>();
    private boolean hasLosses;

    LostPeers(OperationPool operations, Matcher matcher, CompletionWriter writer) {
        this.writer = writer;
        this.operations = operations;
        this.matcher = matcher;
    }

    /** Queues the failure of the receives that are directed at a peer. */
    void add(DefaultPeerState peer, Failure failure) {
        if (peer.hasReceives()) {
            add(new Loss(peer, operations.nextSequence(), failure));
        }
    }

    /** Does the same for them and for the one that is opened next. */
    void addWithNextReceive(DefaultPeerState peer, Failure failure) {
        add(new Loss(peer, operations.nextSequence() + 1, failure));
    }

    /** Queues the report of a peer's departure. It lapses if there is contact again by then. */
    void addDeparture(DefaultPeerState peer, Failure cause) {
        add(new Loss(peer, 0, cause));
        peer.departure = cause;
    }

    private void add(Loss loss) {
        hasLosses = queue.add(loss);
        loss.peer().hold();
    }

    boolean isEmpty() {
        return !hasLosses;
    }

    /** Gives the receives all that each peer sent before it went, fails the rest, and returns a count of the peers. */
    int settle(EndpointTransport transport) {
        List<Loss> due = queue;
        queue = new ArrayList<>(); // draining can find further losses
        hasLosses = false;
        for (Loss loss : due) {
            DefaultPeerState peer = loss.peer();
            if (peer.hasReceives() || peer.departure != null) {
                transport.drain(peer);
                matcher.failDirectedAt(peer, loss.beforeSequence(), loss.failure());
            }
            if (peer.departure != null && peer.contacts == 0) {
                writer.departure(peer, peer.departure);
            }
            peer.departure = null;
            loss.peer().release();
        }
        return due.size();
    }
}
