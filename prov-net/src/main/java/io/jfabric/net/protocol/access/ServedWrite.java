package io.jfabric.net.protocol.access;

import io.jfabric.core.Flags;
import io.jfabric.core.ServedAccess;
import io.jfabric.core.Verdict;
import io.jfabric.hmem.IoCursor;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.MalformedPacket;
import io.jfabric.net.packet.PacketType;
import io.jfabric.net.protocol.memory.RegistrationCache;
import io.jfabric.net.protocol.peer.FlowTable;
import io.jfabric.net.protocol.peer.LocalSide;
import io.jfabric.net.protocol.transfer.Inflow;

/** A peer's write of more than one packet. */
final class ServedWrite extends Inflow {
    private final ServedAccess access;
    private final Refusals refusals;
    private long data;
    private boolean wantsReceipt;
    private boolean refusable;
    private boolean byRead;

    ServedWrite(
            FlowTable.Pool<ServedWrite> pool,
            LocalSide local,
            RegistrationCache localBuffers,
            ServedAccess access,
            Refusals refusals) {
        super(pool, local, localBuffers);
        this.access = access;
        this.refusals = refusals;
    }

    /** Takes the request, or throws {@link MalformedPacket} with no effect outside this flow. */
    void check(Header header) {
        byRead = header.type == PacketType.LONG_READ_WRITE;
        expect(header.length, byRead ? 0 : header.length, header.payloadLength);
        if (byRead) {
            keepSources(header);
        }
    }

    void start(Header header) {
        sendId = header.sendId;
        data = header.data;
        wantsReceipt = header.type.wantsReceipt;
        refusable = header.has(Header.REFUSABLE);
        Accesses.begin(access, Flags.RMA | Flags.WRITE, header);
        if (access.verdict() != Verdict.GRANTED) {
            refusals.refuse(channel(), refusable, sendId, access.verdict());
            end(null);
            return;
        }
        place(header, header.payloadLength);
        if (byRead) {
            startReading();
        }
        advance();
    }

    @Override
    protected IoCursor target() {
        return access.memory();
    }

    @Override
    protected boolean ownsTarget() {
        return false; // its region may be closed at any time
    }

    @Override
    protected void allReceived() {
        if (failure != null) {
            refusals.refuse(channel(), refusable, sendId, Verdict.FAULT);
        } else if (byRead) {
            answerSources(PacketType.END_OF_READ);
        } else if (wantsReceipt) {
            channel().receipt(sendId, 0);
        }
    }

    @Override
    protected void conclude() {
        if (failure != null) {
            access.fail();
        }
        access.end(channel().peer, data);
    }
}
