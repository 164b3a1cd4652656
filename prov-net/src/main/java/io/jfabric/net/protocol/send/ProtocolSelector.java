package io.jfabric.net.protocol.send;

import io.jfabric.Errno;
import io.jfabric.core.Flags;
import io.jfabric.core.Meter;
import io.jfabric.core.Operation;
import io.jfabric.core.Region;
import io.jfabric.core.TransportHost;
import io.jfabric.net.packet.Features;
import io.jfabric.net.packet.Header;
import io.jfabric.net.protocol.access.DeviceWrite;
import io.jfabric.net.protocol.access.RemoteRead;
import io.jfabric.net.protocol.memory.RegistrationCache;
import io.jfabric.net.protocol.peer.AccessBarrier.Way;
import io.jfabric.net.protocol.peer.Channel;
import io.jfabric.net.protocol.peer.Flow;
import io.jfabric.net.protocol.peer.FlowTable;
import io.jfabric.net.protocol.peer.LocalSide;
import io.jfabric.net.protocol.peer.Packet;
import io.jfabric.net.protocol.peer.Tuning;
import io.jfabric.spi.Failure;

/** Chooses the protocol for an operation, and starts its flow. */
public final class ProtocolSelector implements Channel.Selector {
    static final String EAGER = "efa.eager";

    private final TransportHost host;
    private final LocalSide local;
    private final RegistrationCache localBuffers;
    private final FlowTable.Pool<EagerOrMediumSend> eagerOrMediumSends;
    private final FlowTable.Pool<LongCtsOrReadSend> longSends;
    private final FlowTable.Pool<DeviceWrite> deviceWrites;
    private final FlowTable.Pool<RemoteRead> reads;

    private final Meter eager;
    private final Meter medium;
    private final Meter longCts;
    private final Meter longRead;
    private final Meter deviceAccesses;
    private final Meter packetAccesses;

    /** Makes a selector. A peer may read the buffers that are registered in {@code shownBuffers}. */
    public ProtocolSelector(
            TransportHost host,
            LocalSide local,
            FlowTable flows,
            RegistrationCache localBuffers,
            RegistrationCache shownBuffers) {
        this.host = host;
        this.local = local;
        this.localBuffers = localBuffers;
        Packet[] segments = new Packet[Tuning.MAX_SEGMENTS];
        eagerOrMediumSends = flows
        .new Pool<>(pool -> new EagerOrMediumSend(pool, host, local.packetSize - Header.MAX_MESSAGE, segments), false);
        longSends = flows.new Pool<>(pool -> new LongCtsOrReadSend(pool, host, local, shownBuffers), false);
        deviceWrites = flows.new Pool<>(pool -> new DeviceWrite(pool, host, local, localBuffers), false);
        reads = flows.new Pool<>(pool -> new RemoteRead(pool, host, local, localBuffers), false);
        eager = host.meter(EAGER);

        medium = host.meter("efa.medium");
        longCts = host.meter("efa.long-cts");
        longRead = host.meter("efa.long-read");
        deviceAccesses = host.meter("efa.rdma-access");
        packetAccesses = host.meter("efa.packet-access");
    }

    @Override
    public boolean tryStart(Channel channel, Operation operation) {

        if (!channel.transmitQueue.hasRoom(1)) {
            return false;
        }
        if (operation.is(Flags.DELIVERY) && channel.isKnown() && !channel.peerHas(Features.DELIVERY_COMPLETE)) {
            host.endSend(operation, new Failure(Errno.EPROTO, channel.peer + " has no delivery-complete"));
            return true;
        }
        return operation.is(Flags.SEND)
                ? channel.barrier.admits(Way.PACKET) && tryMessage(channel, operation)
                : tryAccess(channel, operation);
    }

    private boolean tryMessage(Channel channel, Operation send) {
        long size = send.messageSize;
        if (size <= local.tuning.mediumLimit() && channel.credit.covers((int) size)) {
            int segments = Math.max(1, Math.ceilDiv((int) size, local.packetSize - Header.MAX_MESSAGE));
            if (!channel.transmitQueue.hasRoom(segments)) {
                return false;
            }
            (segments == 1 ? eager : medium).add(size);
            eagerOrMediumSends.open(channel).message(send, segments);
            channel.grants.tellInPassing();
            return true;
        }
        if (send.is(Flags.COPY) || (size == 0 && !channel.isKnown())) { // C cannot take an empty message in two steps
            return false;
        }
        boolean shown = longSends
                .open(channel)
                .start(send, size >= local.tuning.readThreshold() && channel.shares(Features.RDMA_READ));
        (shown ? longRead : longCts).add(size);
        return true;
    }

    private boolean tryAccess(Channel channel, Operation access) {
        if (!channel.isKnown() && (!access.is(Flags.COPY) || access.is(Flags.DELIVERY) || access.is(Flags.READ))) {
            channel.askForHandshake(); // which says whether the peer has RDMA, and whether it can refuse
            return false;
        }
        if (!access.is(Flags.ATOMIC)) {
            return access.is(Flags.READ) ? tryRead(channel, access) : tryWrite(channel, access);
        }
        if (!channel.barrier.admits(Way.PACKET)) {
            return false;
        }
        packetAccesses.add(access.messageSize);
        open(eagerOrMediumSends, channel, Way.PACKET).atomic(access);
        return true;
    }

    private <F extends Flow> F open(FlowTable.Pool<F> pool, Channel channel, Way way) {
        F flow = pool.open(channel);
        if (local.isOrdered) {
            channel.barrier.enter(flow, way);
        }
        return flow;
    }

    private boolean tryRead(Channel channel, Operation read) {
        boolean byDevice = suitsDevice(read) && channel.shares(Features.RDMA_READ);
        Way emulated = read.messageSize <= local.packetSize - Header.RESPONSE ? Way.SHORT_READ : Way.ALONE;
        Way way = byDevice ? Way.DEVICE_READ : emulated;
        if (!channel.barrier.admits(way)) {
            return false;
        }
        (byDevice ? deviceAccesses : packetAccesses).add(read.messageSize);
        open(reads, channel, way).start(read, byDevice);
        return true;
    }

    /** A card's access could overtake packets that the peer has yet to read, so a fenced one goes as a packet too. */
    private static boolean suitsDevice(Operation access) {
        return access.messageSize > 0
                && !access.is(Flags.FENCE)
                && access.oneSided().countWith(Region.UNREGISTERED) == 0;
    }

    private boolean tryWrite(Channel channel, Operation write) {
        // Where order counts, writes that are packets need not wait for each other.
        boolean isBestAsPacket = local.isOrdered && write.messageSize <= local.packetSize - Header.MAX_ACCESS;
        boolean byDevice = !isBestAsPacket && suitsDevice(write) && channel.shares(Features.RDMA_WRITE);
        if (byDevice && (write.is(Flags.COPY) || write.is(Flags.REMOTE_DATA))) {
            byDevice = DeviceWrite.takesOneRequest(write, local, localBuffers)
                    && (!write.is(Flags.REMOTE_DATA) || local.writesDataTo(channel));
        }
        Way way = !byDevice && write.messageSize <= local.packetSize - Header.MAX_ACCESS ? Way.PACKET : Way.ALONE;
        if (!channel.barrier.admits(way)) {
            return false;
        }
        if (byDevice
                && write.is(Flags.REMOTE_DATA)
                && channel.peerHas(Features.UNSOLICITED_WRITES)
                && !channel.transmitQueue.tryPaceWrite()) {
            return false;
        }
        (byDevice ? deviceAccesses : packetAccesses).add(write.messageSize);
        if (byDevice) {
            open(deviceWrites, channel, way).start(write);
        } else if (way == Way.PACKET) {
            open(eagerOrMediumSends, channel, way).write(write);
        } else {
            open(longSends, channel, way).start(write, false);
        }
        return true;
    }
}
