package io.jfabric.shm.receive;

import io.jfabric.Address;
import io.jfabric.core.TransportHost;
import io.jfabric.os.Heap;
import io.jfabric.shm.socket.Incoming;
import io.jfabric.shm.socket.Port;
import java.util.ArrayList;
import java.util.List;

/** The links that wait for the endpoint to have room for their messages. Their senders run out of credit, and wait too. */
public final class Newcomers {
    /** How often all are asked about. The endpoint may have come to expect one, while it has no room for the first. */
    private static final long REVIEW_NANOS = 50_000_000;

    private final TransportHost host;
    private final Port port;
    private final Receiver receiver;
    private final List<Incoming> waiting = new ArrayList<>();
    private boolean hasAny;
    private long reviewedAt;

    /** Starts with none. */
    public Newcomers(TransportHost host, Port port, Receiver receiver) {
        this.host = host;
        this.port = port;
        this.receiver = receiver;
    }

    /** Tells whether a link waits. */
    public boolean hasAny() {
        return hasAny;
    }

    /** Takes a new link. */
    public void arrived(Incoming connection) {
        hasAny = waiting.add(connection);
        if (host.admits(connection.sender())) {
            admit(connection.sender());
        }
    }

    /** Admits those for which there is room, and returns a count of them. */
    public int progress() {
        int before = waiting.size();
        long now = System.nanoTime();
        boolean all = now - reviewedAt > REVIEW_NANOS;
        reviewedAt = all ? now : reviewedAt;
        for (int i = 0; i < waiting.size() && (all || i == 0); ) {
            if (host.admits(waiting.get(i).sender())) {
                admit(waiting.get(i).sender());
            } else {
                i++;
            }
        }
        return before - waiting.size();
    }

    /** Admits the links of a sender, oldest first, whether or not there is room. */
    public void admit(Address sender) {
        for (int i = 0; i < waiting.size(); ) {
            Incoming connection = waiting.get(i);
            if (!connection.sender().equals(sender)) {
                i++;
                continue;
            }
            Heap.checkRoom();
            receiver.arrived(connection);
            waiting.remove(i);
            port.admitted(connection);
            if (connection.hasEnded()) {
                receiver.ended(connection); // now, so that what it has left counts before the next is asked about
            }
        }
        hasAny = !waiting.isEmpty();
    }
}
