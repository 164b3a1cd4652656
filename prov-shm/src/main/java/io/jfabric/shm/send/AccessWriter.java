package io.jfabric.shm.send;

import io.jfabric.core.Copy;
import io.jfabric.core.Failures;
import io.jfabric.core.Flags;
import io.jfabric.core.Meter;
import io.jfabric.core.OneSided;
import io.jfabric.core.Operation;
import io.jfabric.core.Region;
import io.jfabric.os.Window;
import io.jfabric.shm.layout.AccessRecord;
import io.jfabric.shm.layout.Records;
import io.jfabric.shm.ring.RingWriter;
import io.jfabric.spi.Failure;
import java.lang.foreign.MemorySegment;

/** Writes the records of the reads, writes and atomics that the target must run. */
final class AccessWriter {
    private static final Copy<Operation> READ_BODY = AccessWriter::readBody;

    /** The name under which such accesses are counted. */
    static final String PROTOCOL = "shm.served-access";

    private final RequestWriter requests;
    private final Receipts receipts;
    private final SourceWriter sources;
    private final RendezvousSender rendezvous;
    private final ShmRoute route;
    private final Meter meter;

    AccessWriter(
            RequestWriter requests, SourceWriter sources, RendezvousSender rendezvous, ShmRoute route, Meter meter) {
        this.rendezvous = rendezvous;
        this.meter = meter;
        this.requests = requests;
        this.receipts = requests.receipts;
        this.sources = sources;
        this.route = route;
    }

    /** Writes as much of an access as there is room for, and tells whether that was the rest of it. */
    boolean tryWrite(Operation access) {
        if (access.stage == Stage.QUEUED) {
            if (access.messageSize <= Records.HOST_CHUNK) {
                return tryWhole(access);
            }
            if (access.is(Flags.WRITE) && sources.canShow(access.buffers)) {
                tryOffer(access);
            } else {
                tryBegin(access);
            }
        }
        while (access.stage == Stage.CONTINUING && tryChunk(access)) {}
        return access.stage == Stage.SENT;
    }

    private boolean tryWhole(Operation access) {
        OneSided parts = access.oneSided();
        int size = (int) access.messageSize;
        int offset = AccessRecord.bodyOffset(parts.rangeCount());
        int length = offset + (access.is(Flags.COMPARE) ? 2 * size : size);
        long payload = requests.claim(length);
        if (payload == RingWriter.FULL) {
            return false;
        }
        Failure unread = Failures.ofCopy(READ_BODY, access, Window.MEMORY, payload + offset, size);
        if (unread != null) {
            route.end(access, unread);
            return true;
        }
        publishFirst(access, payload, length);
        access.stage = Stage.SENT;
        receipts.expect(access, Receipts.LAST, payload + offset, access.is(Flags.READ) ? size : 0);
        return true;
    }

    private void publishFirst(Operation access, long payload, int length) {
        requests.send(Records.ACCESS, describe(access, payload), access.data, payload, length);
    }

    /** Counts an access, writes its ranges, and returns the first argument of its record. */
    private long describe(Operation access, long payload) {
        meter.add(access.messageSize);
        AccessRecord.writeRanges(payload, access.oneSided());
        return AccessRecord.describe(access.flags, access.oneSided());
    }

    /** Nothing follows an offer until the target is done, or it would overtake the bytes that come in chunks. */
    private void tryOffer(Operation write) {
        long payload =
                rendezvous.claim(write, AccessRecord.bodyOffset(write.oneSided().rangeCount()));
        if (payload != RingWriter.FULL) {
            write.stage = Stage.OFFERED;
            rendezvous.request(write, Records.OFFER, describe(write, payload), payload);
        }
    }

    private void tryBegin(Operation access) {
        int offset = AccessRecord.bodyOffset(access.oneSided().rangeCount());
        long payload = requests.claim(offset);
        if (payload == RingWriter.FULL) {
            return;
        }
        boolean hasDevice =
                access.buffers.deviceBufferCount() + access.oneSided().countWith(Region.ON_DEVICE) > 0;
        access.step = hasDevice ? Records.DEVICE_CHUNK : Records.HOST_CHUNK;
        access.end = 0;
        publishFirst(access, payload, offset);
        access.stage = Stage.CONTINUING;
        receipts.expect(access, Receipts.PART, 0, 0); // a refusal stops the rest
    }

    private boolean tryChunk(Operation access) {
        int length = access.failure == null ? (int) Math.min(access.step, access.messageSize - access.end) : 0;
        long payload = requests.claim(length);
        if (payload == RingWriter.FULL) {
            return false;
        }
        boolean reads = access.is(Flags.READ);
        Failure unread = reads ? null : Failures.ofCopy(Copy.READ, access.buffers, Window.MEMORY, payload, length);
        if (unread != null) {
            access.failure = unread;
            return true;
        }
        requests.send(Records.CONTINUE, 0, 0, payload, length);
        access.end += length;
        if (length == 0 || access.end == access.messageSize) {
            access.stage = Stage.SENT;
        }
        // Each chunk has a receipt, which also bounds the chunks of one call.
        receipts.expect(
                access, access.stage == Stage.SENT ? Receipts.LAST : Receipts.PART, payload, reads ? length : 0);
        return true;
    }

    private static void readBody(Operation access, MemorySegment ring, long at, long size) {
        if (access.is(Flags.ATOMIC)) {
            access.oneSided().readValues(access, ring, at);
        } else if (access.is(Flags.WRITE)) {
            access.buffers.read(ring, at, size);
        }
    }
}
