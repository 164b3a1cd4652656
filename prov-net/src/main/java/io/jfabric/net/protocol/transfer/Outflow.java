package io.jfabric.net.protocol.transfer;

import io.jfabric.core.Verdict;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.PacketType;
import io.jfabric.net.protocol.peer.Flow;
import io.jfabric.net.protocol.peer.FlowTable;
import io.jfabric.net.protocol.peer.LocalSide;
import io.jfabric.net.protocol.peer.Packet;
import io.jfabric.net.protocol.peer.TransmitQueue;
import io.jfabric.spi.Failure;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A flow that sends its bytes within the windows that the receiver grants. */
public abstract class Outflow extends Flow {
    protected final LocalSide local;
    protected long total;
    protected long sent;
    protected long granted;

    /** What the receiver calls this transfer. */
    protected int receiveId;

    /** Makes a flow for a pool. */
    protected Outflow(FlowTable.Pool<?> pool, LocalSide local) {
        super(pool);
        this.local = local;
    }

    /** Copies the next bytes out, and returns why it cannot. */
    protected abstract @Nullable Failure read(MemorySegment target, long offset, int length);

    /** Takes word that all bytes have been written to packets. */
    protected abstract void allSent();

    /** Takes the receiver's grant of a window. */
    protected final void takeWindow(Header cts) {
        receiveId = cts.receiveId;
        granted += Math.min(cts.window, total - granted);
        channel().schedule(this);
    }

    @Override
    public boolean emit() {
        if (sent < granted) {
            Header header = channel().header(PacketType.CTS_DATA);
            header.offset = sent;
            send(header, (int) Math.min(granted - sent, local.packetSize - Header.DATA));
        } else if (sent == total) {
            allSent();
        }
        return !isOver() && sent < granted;
    }

    /** Sends the next bytes. If that fails, the receiver is told if it understands, and otherwise goes on waiting. */
    protected final void send(Header header, int length) {
        header.receiveId = receiveId;
        header.length = length;
        TransmitQueue transmitQueue = channel().transmitQueue;
        Packet packet = transmitQueue.take(this, header);
        Failure fault = read(packet.memory(), packet.start + packet.length, length);
        if (fault != null) {
            transmitQueue.release(packet);
            end(fault);
            if (channel().takesRefusals()) {
                channel().refuse(receiveId, Verdict.FAULT);
            }
            return;
        }
        packet.length += length;
        transmitQueue.post(packet);
        sent += length;
        if (sent == total) {
            allSent();
        }
    }
}
