package io.jfabric.shm.send;

import io.jfabric.Errno;
import io.jfabric.Memory;
import io.jfabric.hmem.IoCursor;
import io.jfabric.os.Window;
import io.jfabric.provider.Failure;
import io.jfabric.provider.Flags;
import io.jfabric.provider.MappedRegion;
import io.jfabric.provider.Meter;
import io.jfabric.provider.Operation;
import io.jfabric.provider.access.DirectAccess;
import io.jfabric.provider.credit.CreditBudget;
import io.jfabric.provider.operation.OperationPool;
import io.jfabric.shm.layout.Link;
import io.jfabric.shm.layout.Records;
import io.jfabric.shm.region.RegionTable;
import io.jfabric.shm.ring.ProtocolViolation;
import io.jfabric.shm.ring.RingReader;
import io.jfabric.shm.ring.RingWriter;
import io.jfabric.shm.socket.Outgoing;
import org.jspecify.annotations.Nullable;

/** The sender's end of a link: starts each operation on its path, and reads the replies. */
final class OutboundLink {
    static final Failure FREED = new Failure(Errno.EFAULT, "the buffer was closed while the peer was reading it");

    final Outgoing connection;
    final AccessWriter accesses;

    private final ShmRoute route;
    private final OperationPool operations;

    private final Link link;
    private final RequestWriter requests;
    private final RingWriter ring;
    private final RingReader replies;
    private final Streamer streamer;
    private final Receipts receipts;
    private final SourceWriter sources;

    private final RegionViews views;
    private final DirectPath direct;

    private final Meter eager;
    private final Meter announced;
    private long creditSpent;
    private long creditLimit = CreditBudget.BASE;

    /** The ring's position after the last record that spent credit. */
    private long lastEager;

    /** The same for the last message whose send did not wait for its delivery. */
    private long lastCompleted;

    OutboundLink(
            Outgoing connection, ShmRoute route, OperationPool operations, RegionTable regions, DirectAccess runner) {
        this.connection = connection;
        this.route = route;
        this.operations = operations;

        eager = operations.meters.of("shm.eager");
        announced = operations.meters.of("shm.announced");
        link = connection.link();
        requests = new RequestWriter(connection);
        ring = requests.ring();
        replies = new RingReader(link.base(), Link.REPLIES);
        receipts = new Receipts(ring, operations, route);
        streamer = new Streamer(requests, receipts);
        sources = new SourceWriter(ring, link, regions);
        accesses = new AccessWriter(requests, receipts, sources, route, operations.meters.of("shm.served-access"));
        views = new RegionViews(connection);
        direct = new DirectPath(views, requests, receipts, route, runner, operations.meters.of(DirectAccess.PROTOCOL));
    }

    boolean isOpen() {
        return !link.isClosed();
    }

    /** Tells whether a message whose send has completed is still unread. */
    boolean hasUnreadCompletedSends() {
        return ring.readerPosition() < lastCompleted;
    }

    boolean tryEager(long flags, long tag, long data, Memory memory, long byteOffset, long byteCount) {
        long payload = claimEager(byteCount);
        if (payload == RingWriter.FULL) {
            return false;
        }
        IoCursor.read(memory, byteOffset, Window.MEMORY, payload, byteCount);
        publishEager(flags, tag, data, payload, (int) byteCount);
        return true;
    }

    boolean tryEager(long flags, long tag, long data, IoCursor buffers) {
        long payload = claimEager(buffers.byteSize());
        if (payload == RingWriter.FULL) {
            return false;
        }
        buffers.read(Window.MEMORY, payload, buffers.byteSize());
        publishEager(flags, tag, data, payload, (int) buffers.byteSize());
        return true;
    }

    private long claimEager(long size) {
        return size <= CreditBudget.EAGER_LIMIT && hasCredit((int) size) ? ring.claim((int) size) : RingWriter.FULL;
    }

    private boolean hasCredit(int size) {
        long needed = creditSpent + CreditBudget.cost(size);
        if (needed > creditLimit) {
            creditLimit = Math.max(creditLimit, link.creditLimit());
        }
        return needed <= creditLimit;
    }

    private void publishEager(long flags, long tag, long data, long payload, int size) {
        requests.publish(Records.messageKind(Records.EAGER, flags), tag, data, payload, size);
        creditSpent += CreditBudget.cost(size);
        eager.add(size);
        lastEager = ring.position();
        if ((flags & Flags.DELIVERY) == 0) {
            lastCompleted = lastEager;
        }
    }

    /**
     * Tells whether a send should be announced rather than wait to go whole. Credit that is short while the receiver
     * has messages to read may yet come back; once it has read them all, only a receive of its own would bring any.
     */
    private boolean needsRendezvous(Operation send) {
        return send.messageSize > CreditBudget.EAGER_LIMIT
                || (ring.readerPosition() >= lastEager && !hasCredit((int) send.messageSize));
    }

    /** Takes an operation as far as it can go, and tells whether later ones may now start. */
    boolean tryStart(Operation operation) {
        if (operation.is(Flags.SEND)) {
            return needsRendezvous(operation)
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
        Failure failure = null;
        try {
            if (!tryEager(send.flags, send.tag, send.data, send.buffers)) {
                return false;
            }
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            failure = Failure.ofBuffer(e);
        }
        receipts.endAtLevel(send, failure);
        return true;
    }

    private boolean tryRendezvous(Operation send) {
        long payload = sources.claim(send, 0);
        if (payload == RingWriter.FULL) {
            return false;
        }
        send.stage = Stage.REQUESTED;
        announced.add(send.messageSize);
        requests.publish(
                Records.messageKind(Records.RENDEZVOUS, send.flags) | sources.kindFlags(),
                send.tag,
                send.data,
                payload,
                sources.length());
        return true;
    }

    @Nullable
    MappedRegion findMapping(long key) {
        return views.find(key);
    }

    void withdrawBuffers() {
        sources.withdraw();
    }

    /** Stops the peer from reading our memory, and this side from using the peer's. */
    void retire() {
        sources.withdraw();
        views.forgetAll();
    }

    int stream() {
        return streamer.progress();
    }

    /** Acts on the receiver's replies and receipts, or throws a {@link ProtocolViolation}. */
    int readReplies() {
        int count = 0;
        for (; count < Link.REPLIES.slotCount() && replies.next(); count++) {
            long ids = replies.first();
            Operation send = operations.find(Records.sendId(ids));
            if (send == null || !route.owns(send) || send.stage != Stage.REQUESTED) {
                throw new ProtocolViolation("a reply names a send that is not waiting for one");
            }
            if (replies.kind() == Records.DONE) {
                route.end(send, send.buffers.isAlive() ? null : FREED);
            } else if (replies.kind() == Records.STREAM && replies.length() == Records.STREAM_BYTES) {
                long end = Window.get(replies.payload());
                boolean toDevice = Window.get(replies.payload() + Long.BYTES) == Records.DEVICE_CHUNK;
                streamer.add(send, Records.fetchId(ids), replies.second(), end, toDevice);
            } else {
                throw new ProtocolViolation("there is no reply of kind " + replies.kind());
            }
            replies.advance();
        }
        if (count > 0) {
            replies.commit();
        }
        return count + receipts.collect();
    }
}
