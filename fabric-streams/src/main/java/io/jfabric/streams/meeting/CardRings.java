package io.jfabric.streams.meeting;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.os.Linux;
import io.jfabric.streams.ring.Mirror;
import io.jfabric.streams.ring.Patience;
import io.jfabric.streams.ring.Ring;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A stream's rings on a card: the inbound one, which the peer writes by RDMA, and the local copy of the peer's. */
final class CardRings implements Mirror, AutoCloseable {
    private final long ticket = Linux.randomLong() | 1;
    private final CardEndpoint card;
    private final List<MemoryRegion> regions = new ArrayList<>();
    private final RemoteRegion inbound;
    private final AtomicInteger pending = new AtomicInteger();
    private volatile boolean hasFailed;
    private volatile boolean hasAnswered;
    private boolean hasCalled;
    private @Nullable Peer peer;
    private @Nullable RemoteRegion target;

    CardRings(StreamSettings settings) {
        card = CardEndpoint.enter(settings, ticket, this);
        try {
            regions.add(card.domain.allocate(Ring.SIZE));
            regions.add(card.domain.allocate(Ring.SIZE));
            inbound = card.endpoint.share(regions.getFirst(), RemoteAccess.READ, RemoteAccess.WRITE);
        } catch (RuntimeException e) {
            free();
            throw e;
        }
    }

    long ticket() {
        return ticket;
    }

    RemoteRegion inbound() {
        return inbound;
    }

    RingMemory join(RemoteRegion peersInbound, long peersTicket) {
        target = peersInbound;
        peer = card.reach(peersInbound.owner());
        regions.getFirst().segment().set(JAVA_LONG, Ring.PARTNER, peersTicket);
        return new RingMemory(regions.getFirst().segment(), regions.getLast().segment(), this, this::close);
    }

    @Override
    public void push(int offset, int length) {
        post(true, offset, length);
    }

    @Override
    public void pull(int offset, int length) {
        post(false, offset, length);
    }

    private void post(boolean writes, int offset, int length) {
        if (length == 0 || hasFailed) {
            return;
        }
        Peer to = requireNonNull(peer);
        RemoteRegion there = requireNonNull(target);
        Memory here = regions.getLast();
        pending.incrementAndGet();
        while (!(writes
                ? card.endpoint.tryWrite(to, there, offset, here, offset, length, ticket)
                : card.endpoint.tryRead(to, there, offset, here, offset, length, ticket))) {
            card.poll();
        }
    }

    void finished(boolean hasSucceeded) {
        if (!hasSucceeded) {
            hasFailed = true;
        }
        pending.decrementAndGet();
        hasAnswered = true;
    }

    @Override
    public boolean hasMadeContact(long nanos) {
        if (!hasCalled) {
            hasCalled = true;
            pull(Ring.PARTNER, Long.BYTES);
            await(nanos);
        } else if (!hasAnswered) {
            card.poll();
        }
        return hasAnswered;
    }

    private void await(long nanos) {
        long start = System.nanoTime();
        for (long waited = 0; pending.get() > 0 && !hasFailed && waited < nanos; waited = System.nanoTime() - start) {
            card.poll();
            Patience.pause(waited);
        }
    }

    /** A ring that names another writer is that of an offer which someone has played again. */
    @Override
    public boolean finish(long nanos) {
        await(nanos);
        long partner = regions.getLast().segment().get(JAVA_LONG, Ring.PARTNER);
        if (pending.get() > 0 || (partner != 0 && partner != ticket)) {
            hasFailed = true;
        }
        return !hasFailed;
    }

    private void free() {
        regions.forEach(MemoryRegion::close);
        card.leave(ticket, peer);
    }

    @Override
    public void close() {
        free();
        RingMemory.giveBack();
    }
}
