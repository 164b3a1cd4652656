package io.jfabric.shm.send;

import io.jfabric.Memory;
import io.jfabric.core.CreditAccount;
import io.jfabric.core.Operation;
import io.jfabric.core.TransportHost;
import io.jfabric.hmem.Hmem;
import io.jfabric.hmem.IoCursor;
import io.jfabric.os.Window;
import io.jfabric.shm.layout.Records;
import io.jfabric.shm.layout.RendezvousPayload;
import io.jfabric.shm.region.RegionTable;
import io.jfabric.shm.region.SharedRegion;
import io.jfabric.shm.ring.RingWriter;
import io.jfabric.shm.socket.Outgoing;

/** Tells the receiver where an operation's buffers are, so that it can read them itself. */
final class SourceWriter {
    private final RingWriter ring;
    private final Outgoing connection;
    private final RegionTable regions;
    private final TransportHost host;
    private final boolean mayStream;
    private int epoch;

    // Of the latest claim.
    private int length;
    private boolean onDevice;
    private boolean streaming;

    SourceWriter(RingWriter ring, Outgoing connection, RegionTable regions, TransportHost host, boolean mayStream) {
        this.host = host;
        this.mayStream = mayStream;
        this.ring = ring;
        this.connection = connection;
        this.regions = regions;
    }

    /** Tells whether a receiver might be able to read buffers. */
    boolean canShow(IoCursor buffers) {
        for (int i = 0; i < buffers.bufferCount(); i++) {
            if (!host.mayLend(buffers.memory(i))) {
                return false;
            }
        }
        return (buffers.isNative() || buffers.deviceBufferCount() == buffers.bufferCount()) && buffers.isAlive();
    }

    /**
     * Claims a record, and writes an {@link RendezvousPayload} at an offset in it; or returns {@link RingWriter#FULL}.
     */
    long claim(Operation operation, int id, int offset) {
        IoCursor buffers = operation.buffers;
        int count = canShow(buffers) ? buffers.bufferCount() : 0;
        onDevice = count > 0 && !buffers.isNative();
        length = offset + RendezvousPayload.handleOffset(count, onDevice ? count : 0);
        long payload = ring.claim(length);
        if (payload == RingWriter.FULL) {
            return payload;
        }
        if (onDevice && !export(buffers, payload + offset)) {
            onDevice = false;
            count = 0;
            length = offset + RendezvousPayload.length(0);
            payload = ring.claim(length);
        }
        streaming = streamsUnasked(buffers, count > 0);
        boolean lent = false;
        for (int i = 0; i < count; i++) {
            lent |= describe(buffers, id, i, payload + offset);
        }
        RendezvousPayload.write(payload + offset, operation.messageSize, id, streaming, lent, epoch);
        return payload;
    }

    /**
     * Chunks that come before their receive are dropped, so none are risked where they are dear or seldom needed: from a
     * device, from a region that the receiver maps, to a receiver that would rather pull, and for a message that only lacks credit.
     */
    private boolean streamsUnasked(IoCursor buffers, boolean shown) {
        return buffers.byteSize() > CreditAccount.EAGER_LIMIT
                && buffers.deviceBufferCount() == 0
                && (!shown || (mayStream && !connection.link().prefersPull() && !isMappable(buffers.memory(0))));
    }

    private boolean isMappable(Memory memory) {
        return memory instanceof SharedRegion region && region.isIn(regions) && connection.mayMapSources();
    }

    /** Tells whether the claimed record promises chunks. */
    boolean isStreaming() {
        return streaming;
    }

    /** Returns the length of the claimed record. */
    int length() {
        return length;
    }

    /** Returns what the claimed record adds to its kind. */
    int kindFlags() {
        return onDevice ? Records.ON_DEVICE : 0;
    }

    /** Writes one source, and tells whether the receiver must ask about it. */
    private boolean describe(IoCursor buffers, int id, int index, long at) {
        Memory memory = buffers.memory(index);
        boolean byAddress = !isMappable(memory) && !memory.isDevice();
        RendezvousPayload.writeSource(
                at,
                index,
                isMappable(memory) ? ((SharedRegion) memory).key() : RendezvousPayload.NO_REGION,
                buffers.byteOffset(index) + (byAddress ? memory.segment().address() : 0),
                buffers.byteCount(index));
        return byAddress && connection.loans().lend(id, index, memory);
    }

    private static boolean export(IoCursor buffers, long at) {
        try {
            for (int i = 0; i < buffers.bufferCount(); i++) {
                long handle = at + RendezvousPayload.handleOffset(buffers.bufferCount(), i);
                if (!Hmem.export(
                        buffers.memory(i), buffers.byteOffset(i), buffers.byteCount(i), Window.MEMORY, handle)) {
                    return false;
                }
            }
            return true;
        } catch (IllegalStateException e) {
            return false; // the stream meets the same failure, and reports it to both sides
        }
    }

    /** Makes the receiver discard what it reads of the buffers shown so far, and ask for it in chunks. */
    void withdraw() {
        connection.link().setEpoch(++epoch);
    }
}
