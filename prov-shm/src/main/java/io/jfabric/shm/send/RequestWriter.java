package io.jfabric.shm.send;

import io.jfabric.Memory;
import io.jfabric.RemoteRegion;
import io.jfabric.core.Copy;
import io.jfabric.core.CreditAccount;
import io.jfabric.core.Failures;
import io.jfabric.core.Flags;
import io.jfabric.core.Lane;
import io.jfabric.core.Meter;
import io.jfabric.core.Operation;
import io.jfabric.core.Region;
import io.jfabric.core.SenderCredit;
import io.jfabric.core.TransportHost;
import io.jfabric.hmem.IoCursor;
import io.jfabric.os.Window;
import io.jfabric.shm.layout.AccessRecord;
import io.jfabric.shm.layout.Records;
import io.jfabric.shm.layout.ShmLink;
import io.jfabric.shm.layout.WakeWord;
import io.jfabric.shm.ring.RingWriter;
import io.jfabric.shm.socket.Outgoing;

/**
 * A link's request ring, with all else that a small send changes: the credit, and the wake-up of a receiver that has
 * parked the link. It is the lane to its peer.
 */
final class RequestWriter extends RingWriter implements Lane {
    /** The bytes that chunks may have in the ring, which leaves the rest of its narrow span to other records. */
    private static final int STREAM_AHEAD = NARROW_SPAN / 2;

    final Receipts receipts;
    private final Outgoing connection;
    private final ShmRoute route;
    private final ShmLink link;
    private final long closedWord;
    private final WakeWord receiverAsleep;
    private final Meter eager;
    private final Meter served;
    private final WideRings wideRings;
    private boolean wide;
    private final SenderCredit credit = new SenderCredit();

    /** The ring's position after the last message whose send did not wait for its delivery. */
    private long lastCompleted;

    /** The same for the last one whose send did. */
    private long lastAwaited;

    RequestWriter(Outgoing connection, ShmRoute route, TransportHost host, WideRings wideRings) {
        super(connection.link().base(), ShmLink.REQUESTS);
        this.connection = connection;
        this.route = route;
        this.wideRings = wideRings;
        link = connection.link();
        closedWord = link.closedWord();
        receiverAsleep = link.receiverAsleep();
        eager = host.meter("shm.eager");
        served = host.meter(AccessWriter.PROTOCOL);
        receipts = new Receipts(this, route);
    }

    /** Publishes a record, and rings the doorbell if the receiver has asked for that. */
    void send(int kind, long first, long second, long payload, int length) {
        publish(kind, first, second, payload, length);
        if (receiverAsleep.mustWake()) {
            connection.ring();
        }
    }

    /** Rings the doorbell, if it is asked for, after something other than a record has been published. */
    void wakeReceiver() {
        if (receiverAsleep.mustWake()) {
            connection.ring();
        }
    }

    @Override
    protected boolean mayBeWide() {
        wide = wide || wideRings.tryTake();
        return wide;
    }

    /** Lets another link's ring be wide, once this one has ended. */
    void retire() {
        if (wide) {
            wideRings.giveBack();
        }
    }

    /** Returns the address for the bytes of a chunk, or {@link #FULL} if the receiver has enough to read. */
    long claimChunk(int length) {
        return holdsLessThan(wide ? 2 * STREAM_AHEAD : STREAM_AHEAD) ? claim(length) : FULL;
    }

    @Override
    public boolean isOpen() {
        return Window.getAcquire(closedWord) == 0;
    }

    @Override
    public int trySend(long flags, long tag, long data, Memory memory, long byteOffset, long byteCount, long context) {
        long payload = (flags & Flags.DELIVERY) == 0 && isOpen() ? claimEager(byteCount) : FULL;
        if (payload == FULL) {
            return DECLINED;
        }
        if (!IoCursor.tryReadWord(memory, byteOffset, Window.MEMORY, payload, byteCount)) {
            IoCursor.read(memory, byteOffset, Window.MEMORY, payload, byteCount);
        }
        sendEager(flags, tag, data, payload, (int) byteCount);
        return COMPLETE;
    }

    /** Returns the address for the bytes of an eager message, or {@link #FULL} if it lacks room or credit. */
    long claimEager(long size) {
        return size <= CreditAccount.EAGER_LIMIT && hasCredit((int) size) ? claim((int) size) : FULL;
    }

    private boolean hasCredit(int size) {
        if (!credit.covers(size)) {
            credit.raise(link.creditLimit());
        }
        return credit.covers(size);
    }

    void sendEager(long flags, long tag, long data, long payload, int size) {
        boolean awaited = (flags & Flags.DELIVERY) != 0;
        send(Records.messageKind(Records.EAGER, flags) | (awaited ? Records.AWAITED : 0), tag, data, payload, size);
        credit.spend(size);
        eager.add(size);
        if (awaited) {
            lastAwaited = position();
        } else {
            lastCompleted = position();
        }
    }

    /**
     * Tells whether a message should go as a rendezvous request, rather than wait to go whole. Credit that is short
     * while the receiver has messages to read may yet come back; once it has read them all, only a receive of its own
     * would bring any.
     */
    boolean needsRendezvous(long size) {
        return size > CreditAccount.EAGER_LIMIT
                || (readerPosition() >= Math.max(lastCompleted, lastAwaited) && !hasCredit((int) size));
    }

    /** Tells whether a message whose send has completed is still unread. */
    boolean hasUnreadCompletedSends() {
        return readerPosition() < lastCompleted;
    }

    @Override
    public boolean tryInjectWrite(RemoteRegion region, long at, Memory memory, long byteOffset, long byteCount) {
        long payload = claimAccess(region, byteCount);
        if (payload == FULL) {
            return false;
        }
        IoCursor.read(memory, byteOffset, Window.MEMORY, payload + AccessRecord.bodyOffset(1), byteCount);
        sendAccess(AccessRecord.PLAIN_WRITE, region, at, payload, byteCount);
        receipts.expectInject();
        return true;
    }

    @Override
    public boolean tryAccess(Operation access, RemoteRegion region, long at) {
        long payload = claimAccess(region, access.messageSize);
        if (payload == FULL) {
            return false;
        }
        long body = payload + AccessRecord.bodyOffset(1);
        boolean reads = access.is(Flags.READ);
        if (!reads && Failures.ofCopy(Copy.READ, access.buffers, Window.MEMORY, body, access.messageSize) != null) {
            access.buffers.seek(0);
            return false;
        }
        sendAccess(reads ? AccessRecord.PLAIN_READ : AccessRecord.PLAIN_WRITE, region, at, payload, access.messageSize);
        access.stage = Stage.SENT;
        route.countIn();
        receipts.expect(
                access, reads ? Receipts.PLAIN_READ : Receipts.LAST, body, reads ? (int) access.messageSize : 0);
        return true;
    }

    /** An access to a region that can be mapped is left to the route, which asks for the mapping. */
    private long claimAccess(RemoteRegion region, long byteCount) {
        if (byteCount > Records.HOST_CHUNK || (region.traits() & Region.MAPPABLE) != 0 || !isOpen()) {
            return FULL;
        }
        receipts.reserve();
        return claim(AccessRecord.bodyOffset(1) + (int) byteCount);
    }

    private void sendAccess(long first, RemoteRegion region, long at, long payload, long byteCount) {
        AccessRecord.writeRange(payload, region.key(), at, byteCount);
        send(Records.ACCESS, first, 0, payload, AccessRecord.bodyOffset(1) + (int) byteCount);
        served.add(byteCount);
    }
}
