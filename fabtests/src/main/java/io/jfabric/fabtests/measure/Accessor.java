package io.jfabric.fabtests.measure;

import io.jfabric.AtomicOperator;
import io.jfabric.Datatype;
import io.jfabric.Endpoint;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import io.jfabric.fabtests.control.ControlChannel;

/** Shares one of a session's buffers, and posts accesses to the one that the other side has shared. */
final class Accessor {
    private final Session session;
    private final RmaOperation operation;
    private final RemoteRegion region;
    private final Transfer transfer = new Transfer();

    Accessor(Session session, Plan plan, ControlChannel channel) {
        this.session = session;
        operation = plan.operation();
        Memory exposed = (operation == RmaOperation.READ ? session.outgoing : session.incoming).memory;
        MemoryRegion own = exposed instanceof MemoryRegion allocated ? allocated : session.domain.register(exposed);
        region = RemoteRegion.parse(channel.exchange(
                session.endpoint.share(own, RemoteAccess.values()).toText()));
    }

    /** Posts the plan's operation, between the same offsets on both sides. */
    void post(long offset, long size) {
        boolean injects = operation != RmaOperation.READ && size <= session.injectSize;
        while (!(operation == RmaOperation.WRITEDATA
                ? tryWriteData(offset, size, injects)
                : tryPost(offset, size, injects))) {
            session.poll();
        }
        session.pendingSends += injects ? 0 : 1;
    }

    private boolean tryPost(long offset, long size, boolean injects) {
        Endpoint endpoint = session.endpoint;
        if (operation == RmaOperation.READ) {
            return endpoint.tryRead(session.peer, region, offset, session.incoming.memory, offset, size, size);
        }
        return injects
                ? endpoint.tryInjectWrite(session.peer, region, offset, session.outgoing.memory, offset, size)
                : endpoint.tryWrite(session.peer, region, offset, session.outgoing.memory, offset, size, size);
    }

    private boolean tryWriteData(long offset, long size, boolean injects) {
        transfer.clear()
                .peer(session.peer)
                .add(session.outgoing.memory, offset, size)
                .addRemote(region, offset, size)
                .data(1)
                .context(size);
        return injects ? session.endpoint.tryInjectWrite(transfer) : session.endpoint.tryWrite(transfer);
    }

    /** Adds 1 to the region's first word, whose former value goes to the start of the incoming buffer. */
    void postFetchAndAdd() {
        while (!session.endpoint.tryFetchAtomic(
                session.peer,
                region,
                0,
                Datatype.UINT64,
                AtomicOperator.SUM,
                1,
                session.incoming.memory,
                0,
                Long.BYTES)) {
            session.poll();
        }
        session.pendingSends++;
    }
}
