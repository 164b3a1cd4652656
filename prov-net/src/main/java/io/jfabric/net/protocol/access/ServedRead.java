package io.jfabric.net.protocol.access;

import io.jfabric.core.Flags;
import io.jfabric.core.ServedAccess;
import io.jfabric.core.Verdict;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.PacketType;
import io.jfabric.net.protocol.peer.FlowTable;
import io.jfabric.net.protocol.peer.LocalSide;
import io.jfabric.net.protocol.transfer.Outflow;
import io.jfabric.spi.Failure;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A peer's read that is emulated in packets. */
final class ServedRead extends Outflow {
    private final ServedAccess access;
    private final Refusals refusals;
    private boolean answered;

    ServedRead(FlowTable.Pool<ServedRead> pool, LocalSide local, ServedAccess access, Refusals refusals) {
        super(pool, local);
        this.access = access;
        this.refusals = refusals;
    }

    void start(Header header) {
        receiveId = header.receiveId;
        total = header.length;
        sent = 0;
        granted = Math.min(total, header.window);
        answered = false;
        Accesses.begin(access, Flags.RMA | Flags.READ, header);
        if (access.verdict() != Verdict.GRANTED) {
            refusals.refuse(channel(), header.has(Header.REFUSABLE), receiveId, access.verdict());
            end(null);
        } else {
            channel().schedule(this);
        }
    }

    @Override
    public boolean emit() {
        if (answered) {
            return super.emit();
        }
        answered = true;
        Header response = channel().header(PacketType.READ_RESPONSE);
        response.sendId = id;
        send(response, (int) Math.min(granted, local.packetSize - Header.RESPONSE));
        return !isOver() && sent < granted;
    }

    @Override
    public void reply(Header header) {
        if (header.type != PacketType.CTS) {
            super.reply(header);
        }
        takeWindow(header);
    }

    @Override
    @Nullable
    protected Failure read(MemorySegment target, long offset, int length) {
        access.copy(target, offset, length);
        return access.verdict().failure();
    }

    @Override
    protected void allSent() {
        end(null);
    }

    @Override
    protected void conclude() {
        if (failure != null) {
            access.fail();
        }
        access.end(channel().peer, 0);
    }
}
