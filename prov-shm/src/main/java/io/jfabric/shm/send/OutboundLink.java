package io.jfabric.shm.send;

import io.jfabric.Errno;
import io.jfabric.Memory;
import io.jfabric.hmem.Hmem;
import io.jfabric.hmem.IoCursor;
import io.jfabric.os.Window;
import io.jfabric.provider.credit.CreditBudget;
import io.jfabric.provider.operation.Failure;
import io.jfabric.provider.operation.Ledger;
import io.jfabric.provider.operation.Operation;
import io.jfabric.shm.layout.AnnouncePayload;
import io.jfabric.shm.layout.Link;
import io.jfabric.shm.layout.Records;
import io.jfabric.shm.region.RegionTable;
import io.jfabric.shm.region.SharedRegion;
import io.jfabric.shm.ring.ProtocolViolation;
import io.jfabric.shm.ring.RingReader;
import io.jfabric.shm.ring.RingWriter;
import io.jfabric.shm.socket.Outgoing;

/** The sender's end of a link: writes messages and announcements, and reads the replies. */
final class OutboundLink {
    private static final Failure FREED =
            new Failure(Errno.EFAULT, "the buffer was closed while the peer was reading it");

    final Outgoing connection;

    private final ShmRoute route;
    private final Ledger ledger;
    private final RegionTable regions;
    private final Link link;
    private final RequestWriter requests;
    private final RingWriter ring;
    private final RingReader replies;
    private final Streamer streamer;

    private long creditSpent;
    private long creditLimit = CreditBudget.BASE;

    /** The ring's position after the last record that spent credit. */
    private long lastEager;

    private int epoch;

    OutboundLink(Outgoing connection, ShmRoute route, Ledger ledger, RegionTable regions) {
        this.connection = connection;
        this.route = route;
        this.ledger = ledger;
        this.regions = regions;
        link = connection.link();
        requests = new RequestWriter(connection);
        ring = requests.ring();
        replies = new RingReader(link.base(), Link.REPLIES);
        streamer = new Streamer(requests, route);
    }

    boolean isOpen() {
        return !connection.hasEnded() && !link.isClosed();
    }

    /** Tells whether a message whose send has completed is still unread. */
    boolean hasUnreadMessages() {
        return !ring.hasConsumed(lastEager);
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
        lastEager = ring.position();
    }

    /**
     * Tells whether a send should be announced rather than wait to go whole. Credit that is short while the receiver
     * has messages to read may yet come back; once it has read them all, only a receive of its own would bring any.
     */
    boolean mustAnnounce(Operation send) {
        return send.messageSize > CreditBudget.EAGER_LIMIT
                || (!hasUnreadMessages() && !hasCredit((int) send.messageSize));
    }

    boolean tryAnnounce(Operation send) {
        IoCursor buffers = send.buffers;
        boolean onDevice = buffers.deviceBufferCount() == buffers.bufferCount() && send.messageSize > 0;
        int sourceCount = (onDevice || buffers.isNative()) && buffers.isAlive() ? buffers.bufferCount() : 0;
        int length = AnnouncePayload.handleOffset(sourceCount, onDevice ? sourceCount : 0);
        long payload = ring.claim(length);
        if (payload == RingWriter.FULL) {
            return false;
        }
        if (onDevice && !exportSources(buffers, sourceCount, payload)) {
            onDevice = false;
            sourceCount = 0;
            length = AnnouncePayload.length(0);
            payload = ring.claim(length);
        }
        AnnouncePayload.write(payload, send.messageSize, send.id, epoch);
        for (int i = 0; i < sourceCount; i++) {
            describeSource(buffers, i, payload);
        }
        send.stage = Stage.ANNOUNCED;
        int kind = Records.messageKind(Records.ANNOUNCE, send.flags) | (onDevice ? Records.ON_DEVICE : 0);
        requests.publish(kind, send.tag, send.data, payload, length);
        return true;
    }

    private void describeSource(IoCursor buffers, int index, long payload) {
        Memory memory = buffers.memory(index);
        long key = AnnouncePayload.NO_REGION;
        long start = buffers.byteOffset(index);
        if (memory instanceof SharedRegion region && region.isIn(regions)) {
            key = region.key();
        } else if (!memory.isDevice()) {
            start += memory.segment().address();
        }
        AnnouncePayload.writeSource(payload, index, key, start, buffers.byteCount(index));
    }

    private static boolean exportSources(IoCursor buffers, int count, long payload) {
        try {
            for (int i = 0; i < count; i++) {
                long at = payload + AnnouncePayload.handleOffset(count, i);
                if (!Hmem.export(buffers.memory(i), buffers.byteOffset(i), buffers.byteCount(i), Window.MEMORY, at)) {
                    return false;
                }
            }
            return true;
        } catch (IllegalStateException e) {
            return false; // the stream meets the same failure, and reports it to both sides
        }
    }

    /** Makes the receiver discard what it reads directly of the sends announced so far, and ask for it in chunks. */
    void withdrawBuffers() {
        link.setEpoch(++epoch);
    }

    int stream() {
        return streamer.progress();
    }

    /** Acts on the receiver's replies, or throws a {@link ProtocolViolation}. */
    int readReplies() {
        int count = 0;
        for (; count < Link.REPLIES.slotCount() && replies.next(); count++) {
            long ids = replies.first();
            Operation send = ledger.find(Records.sendId(ids));
            if (send == null || !route.owns(send) || send.stage != Stage.ANNOUNCED) {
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
        return count;
    }
}
