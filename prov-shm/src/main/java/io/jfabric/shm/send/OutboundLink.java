package io.jfabric.shm.send;

import io.jfabric.core.Failures;
import io.jfabric.core.Flags;
import io.jfabric.core.MappedRegion;
import io.jfabric.core.Meter;
import io.jfabric.core.Operation;
import io.jfabric.core.TransportHost;
import io.jfabric.os.Window;
import io.jfabric.shm.layout.Records;
import io.jfabric.shm.region.RegionTable;
import io.jfabric.shm.ring.ProtocolViolation;
import io.jfabric.shm.ring.RingWriter;
import io.jfabric.shm.socket.Outgoing;
import io.jfabric.spi.Failure;
import org.jspecify.annotations.Nullable;

/** The sender's end of a link: starts each operation on its path, and reads the replies. */
final class OutboundLink {

    final Outgoing connection;
    final RequestWriter requests;
    private final RendezvousSender rendezvous;
    private final Receipts receipts;
    private final SourceWriter sources;
    private final AccessWriter accesses;

    private final DirectPath direct;
    private final Meter announced;

    OutboundLink(
            Outgoing connection,
            ShmRoute route,
            TransportHost host,
            RegionTable regions,
            WideRings wideRings,
            boolean mayStream) {
        this.connection = connection;
        announced = host.meter("shm.announced");
        requests = new RequestWriter(connection, route, host, wideRings);
        receipts = requests.receipts;

        sources = new SourceWriter(requests, connection, regions, host, mayStream);
        rendezvous = new RendezvousSender(connection, requests, sources, route);
        accesses = new AccessWriter(requests, sources, rendezvous, route, host.meter(AccessWriter.PROTOCOL));

        direct = new DirectPath(connection.regions, requests, route, host);
    }

    /** Takes an operation as far as it can go, and tells whether later ones may now start. */
    boolean tryStart(Operation operation) {
        if (operation.is(Flags.SEND)) {
            return requests.needsRendezvous(operation.messageSize)
                    ? !operation.is(Flags.COPY) && tryRendezvous(operation)
                    : tryEager(operation);
        }
        DirectPath.Outcome outcome =
                operation.stage == Stage.QUEUED ? direct.tryRun(operation) : DirectPath.Outcome.NOT_MAPPED;
        return outcome == DirectPath.Outcome.NOT_MAPPED
                ? accesses.tryWrite(operation)
                : outcome == DirectPath.Outcome.DONE;
    }

    private boolean tryEager(Operation send) {
        long payload = requests.claimEager(send.messageSize);
        if (payload == RingWriter.FULL) {
            return false;
        }
        Failure failure = null;
        try {
            send.buffers.read(Window.MEMORY, payload, send.messageSize);
            requests.sendEager(send.flags, send.tag, send.data, payload, (int) send.messageSize);
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            if (send.is(Flags.COPY) && !send.is(Flags.DELIVERY)) {
                throw e; // as on the lane: this is within its post, and nothing has been sent
            }
            failure = Failures.ofBuffer(e);
        }
        receipts.endAtLevel(send, failure);
        return true;
    }

    private boolean tryRendezvous(Operation send) {
        long payload = rendezvous.claim(send, 0);
        if (payload == RingWriter.FULL) {
            return false;
        }
        send.stage = Stage.REQUESTED;
        announced.add(send.messageSize);
        rendezvous.request(send, Records.messageKind(Records.RENDEZVOUS, send.flags), send.tag, payload);
        return true;
    }

    @Nullable
    MappedRegion findMapping(long key) {
        return connection.regions.viewOf(key);
    }

    /** See {@link RendezvousSender#cancel}. */
    void cancel(Operation send) {
        rendezvous.cancel(send);
    }

    void withdrawBuffers() {
        sources.withdraw();
    }

    /** Stops the peer from reading our memory, and this side from using the peer's. */
    void retire() {
        sources.withdraw();
        connection.regions.forgetAll();
        requests.retire();
    }

    boolean hasReplies() {
        return rendezvous.hasReplies();
    }

    int stream() {
        return rendezvous.stream();
    }

    /** Acts on the receiver's replies and receipts, or throws a {@link ProtocolViolation}. */
    int readReplies() {
        return rendezvous.readReplies() + receipts.collect();
    }
}
