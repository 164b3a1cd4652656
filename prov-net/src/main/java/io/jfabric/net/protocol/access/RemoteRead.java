package io.jfabric.net.protocol.access;

import static java.util.Objects.requireNonNull;

import io.jfabric.core.Operation;
import io.jfabric.core.TransportHost;
import io.jfabric.hmem.IoCursor;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.PacketType;
import io.jfabric.net.protocol.memory.RegistrationCache;
import io.jfabric.net.protocol.peer.FlowTable;
import io.jfabric.net.protocol.peer.LocalSide;
import io.jfabric.net.protocol.transfer.Inflow;
import io.jfabric.net.protocol.transfer.Requests;
import org.jspecify.annotations.Nullable;

/** A read of the application's: by the device's own RDMA, or emulated in packets. */
public final class RemoteRead extends Inflow {
    private final TransportHost host;
    private @Nullable Operation operation;

    /** Makes a flow for a pool. */
    public RemoteRead(
            FlowTable.Pool<RemoteRead> pool, TransportHost host, LocalSide local, RegistrationCache localBuffers) {
        super(pool, local, localBuffers);
        this.host = host;
    }

    /** Starts a read. */
    public void start(Operation read, boolean byDevice) {
        operation = read;
        own(read);
        long size = read.messageSize;
        if (byDevice) {
            expect(size, 0, 0);
            Requests.forDevice(read.oneSided(), sources.ranges);
            startReading();
            return;
        }
        expect(size, size, Math.min(size, local.window));
        PacketType type = size <= local.packetSize - Header.RESPONSE ? PacketType.SHORT_READ : PacketType.LONG_CTS_READ;
        Header header = Requests.start(channel(), type, read, this);
        header.window = granted;
        channel().transmitQueue.post(channel().transmitQueue.take(this, header));
    }

    @Override
    public void reply(Header header) {
        if (header.type == PacketType.READ_RESPONSE) {
            sendId = header.sendId; // the window cannot be used up without this packet, so it is in time for a CTS
            place(header, header.length);
            advance();
        } else {
            super.reply(header);
        }
    }

    @Override
    protected IoCursor target() {
        return requireNonNull(operation).buffers;
    }

    @Override
    protected int ctsFlags() {
        return Header.FOR_READ;
    }

    @Override
    protected void allReceived() {}

    @Override
    protected void conclude() {
        host.endSend(requireNonNull(operation), failure);
    }
}
