package io.jfabric.shm.send;

import io.jfabric.shm.layout.Link;
import io.jfabric.shm.ring.RingWriter;
import io.jfabric.shm.socket.Outgoing;

/** A link's request ring, which rings the doorbell for a receiver that has parked the link. */
final class RequestWriter {
    private final Outgoing connection;
    private final Link link;
    private final RingWriter ring;

    RequestWriter(Outgoing connection) {
        this.connection = connection;
        link = connection.link();
        ring = new RingWriter(link.base(), Link.REQUESTS);
    }

    RingWriter ring() {
        return ring;
    }

    void publish(int kind, long first, long second, long payload, int length) {
        ring.publish(kind, first, second, payload, length);
        if (link.isParked()) {
            connection.ring();
        }
    }
}
