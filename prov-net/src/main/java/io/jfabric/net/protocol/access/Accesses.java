package io.jfabric.net.protocol.access;

import io.jfabric.AtomicOperator;
import io.jfabric.core.Flags;
import io.jfabric.core.OneSided;
import io.jfabric.core.ServedAccess;
import io.jfabric.core.TransportHost;
import io.jfabric.core.Verdict;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.MalformedPacket;
import io.jfabric.net.packet.PacketType;
import io.jfabric.net.protocol.memory.RegistrationCache;
import io.jfabric.net.protocol.peer.Channel;
import io.jfabric.net.protocol.peer.FlowTable;
import io.jfabric.net.protocol.peer.LocalSide;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Serves the writes, reads and atomics that peers send as packets. */
public final class Accesses {
    private final ServedAccess access;
    private final FlowTable.Pool<ServedWrite> writes;
    private final FlowTable.Pool<ServedRead> reads;
    private final MemorySegment values;
    private final Refusals refusals;

    /** Makes a server, whose working buffer comes from an arena. */
    public Accesses(TransportHost host, LocalSide local, FlowTable flows, RegistrationCache localBuffers, Arena arena) {
        Refusals told = new Refusals(local);
        refusals = told;
        access = host.newServedAccess();
        values = arena.allocate(2L * OneSided.MAX_ATOMIC_BYTES, Long.BYTES);
        writes = flows
        .new Pool<>(pool -> new ServedWrite(pool, local, localBuffers, host.newServedAccess(), told), true);
        reads = flows.new Pool<>(pool -> new ServedRead(pool, local, host.newServedAccess(), told), true);
    }

    /** Begins an access with a request's ranges. */
    static void begin(ServedAccess access, long kind, Header request) {
        boolean hasData = kind == (Flags.RMA | Flags.WRITE) && request.has(Header.HAS_DATA);
        access.begin(kind | (hasData ? Flags.REMOTE_DATA : 0), request.datatype, request.operator);
        for (int i = 0; i < request.ranges.count(); i++) {
            access.add(request.ranges.key(i), request.ranges.address(i), request.ranges.length(i), true);
        }
    }

    private static void checkLength(Header request, long length) {
        if (request.ranges.totalLength() != length) {
            throw new MalformedPacket("its ranges are not its " + length + " bytes");
        }
    }

    /** Runs a write whose bytes are all in its request. */
    public void eagerWrite(Channel channel, Header header) {
        checkLength(header, header.payloadLength);
        if (header.ranges.count() > 0) {
            begin(access, Flags.RMA | Flags.WRITE, header);
            access.copy(header.payload, header.payloadOffset, header.payloadLength);
            if (end(channel, header, header.type.wantsReceipt) && header.type.wantsReceipt) {
                channel.receipt(header.sendId, 0);
            }
        }
    }

    /** Starts a write whose bytes follow. */
    public void longWrite(Channel channel, Header header) {
        checkLength(header, header.length);
        ServedWrite write = writes.open(channel);
        try {
            write.check(header);
        } catch (MalformedPacket e) {
            writes.release(write);
            throw e;
        }
        write.start(header);
        write.settle();
    }

    /** Starts to answer a read. */
    public void read(Channel channel, Header header) {
        checkLength(header, header.length);
        ServedRead read = reads.open(channel);
        read.start(header);
        read.settle();
    }

    /** One without ranges only takes the place of a request that could not be sent. */
    public void atomic(Channel channel, Header header, long kind) {
        long size = header.ranges.totalLength();
        long valueBytes = (kind & Flags.COMPARE) != 0 ? 2 * size : size;
        boolean onlyReads = header.operator == OneSided.number(AtomicOperator.READ);
        if (!onlyReads && (valueBytes < 0 || valueBytes > header.payloadLength)) {
            throw new MalformedPacket(
                    "an atomic on " + size + " bytes has " + header.payloadLength + " bytes of values");
        }
        if (header.ranges.count() == 0) {
            return;
        }
        begin(access, Flags.ATOMIC | kind, header);
        MemorySegment.copy(
                header.payload, header.payloadOffset, values, 0, Math.min(header.payloadLength, values.byteSize()));
        access.apply(values, 0);
        boolean fetches = (kind & Flags.READ) != 0;
        if (!end(channel, header, fetches || header.type.wantsReceipt)) {
            return;
        }
        if (fetches) {
            Header response = channel.header(PacketType.ATOMIC_RESPONSE);
            response.sendId = header.sendId;
            response.length = size;
            channel.transmitQueue.reply(response, values, (int) size);
        } else if (header.type.wantsReceipt) {
            channel.receipt(header.sendId, header.messageId);
        }
    }

    /** Ends the access of one packet, and tells whether it went well. */
    private boolean end(Channel channel, Header request, boolean awaited) {
        Verdict verdict = access.verdict();
        access.end(channel.peer, request.data);
        if (verdict != Verdict.GRANTED) {
            refusals.refuse(channel, awaited && request.has(Header.REFUSABLE), request.sendId, verdict);
        }
        return verdict == Verdict.GRANTED;
    }
}
