package io.jfabric.fabtests.measure;

import io.jfabric.Endpoint;
import io.jfabric.Peer;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;

/** Posts accesses between this side's buffers and the region that the other side has shared. */
final class Accessor {
    private static final long DATA = 0x89abcdefL;

    final Session session;
    final Buffer outgoing;
    final Buffer incoming;
    final RemoteRegion region;

    private final RmaOperation operation;
    private final Transfer transfer = new Transfer();

    Accessor(Session session, Buffer outgoing, Buffer incoming, RemoteRegion region) {
        this.session = session;
        this.outgoing = outgoing;
        this.incoming = incoming;
        this.region = region;
        operation = session.plan.operation();
    }

    /** Posts the plan's operation, which copies from one offset to another. */
    void post(long from, long to, long size) {
        boolean injects = operation != RmaOperation.READ && size <= session.injectSize;
        while (!tryPost(from, to, size, injects)) {
            session.poll();
        }
        session.pendingSends += injects ? 0 : 1;
    }

    private boolean tryPost(long from, long to, long size, boolean injects) {
        Endpoint endpoint = session.endpoint;
        Peer peer = session.peer();
        return switch (operation) {
            case READ -> endpoint.tryRead(peer, region, from, incoming.memory, to, size, size);
            case WRITE ->
                injects
                        ? endpoint.tryInjectWrite(peer, region, to, outgoing.memory, from, size)
                        : endpoint.tryWrite(peer, region, to, outgoing.memory, from, size, size);
            case WRITEDATA -> {
                transfer.clear()
                        .peer(peer)
                        .add(outgoing.memory, from, size)
                        .addRemote(region, to, size)
                        .data(DATA)
                        .context(size);
                yield injects ? endpoint.tryInjectWrite(transfer) : endpoint.tryWrite(transfer);
            }
        };
    }
}
