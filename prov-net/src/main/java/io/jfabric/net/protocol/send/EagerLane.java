package io.jfabric.net.protocol.send;

import io.jfabric.Memory;
import io.jfabric.core.Flags;
import io.jfabric.core.Lane;
import io.jfabric.core.Meter;
import io.jfabric.core.Operation;
import io.jfabric.core.TransportHost;
import io.jfabric.hmem.IoCursor;
import io.jfabric.net.packet.PlainEager;
import io.jfabric.net.protocol.peer.AccessBarrier;
import io.jfabric.net.protocol.peer.Channel;
import io.jfabric.net.protocol.peer.Packet;
import io.jfabric.net.protocol.peer.TransmitQueue;
import io.jfabric.net.protocol.peer.Transmitter;
import java.lang.foreign.MemorySegment;

/**
 * The short path of a channel: a message that fits one packet and wants no receipt needs that packet and no flow. An
 * inject needs no operation either. Anything else, and any buffer that fails, is left to the {@link ProtocolSelector}.
 */
final class EagerLane implements Lane {
    private final TransportHost host;
    private final Channel channel;
    private final Transmitter transmitter;
    private final Meter eager;
    private final int connectionId;

    EagerLane(TransportHost host, Channel channel, Transmitter transmitter, int connectionId) {
        this.host = host;
        this.channel = channel;
        this.transmitter = transmitter;
        this.connectionId = connectionId;
        eager = host.meter(ProtocolSelector.EAGER);
    }

    @Override
    public boolean isOpen() {
        return channel.failure == null && !channel.hasHungUp();
    }

    @Override
    public int trySend(long flags, long tag, long data, Memory memory, long byteOffset, long byteCount, long context) {
        TransmitQueue queue = channel.transmitQueue;
        if (byteCount > channel.plainLimit
                || (flags & Flags.DELIVERY) != 0
                || channel.hasBacklog()
                || !channel.barrier.admits(AccessBarrier.Way.PACKET)
                || !channel.credit.covers((int) byteCount)
                || !queue.hasRoom(1)
                || ((flags & Flags.INJECT) != 0 && !channel.keepsPromises())
                || channel.hasHungUp()) {
            return DECLINED;
        }
        Packet packet = queue.take(null);
        MemorySegment bytes = packet.memory();
        int headerLength = PlainEager.write(
                bytes,
                packet.start,
                channel.nextMessageId,
                (flags & Flags.TAGGED) != 0,
                tag,
                (flags & Flags.REMOTE_DATA) != 0,
                data,
                connectionId);
        Operation send;
        try {
            IoCursor.read(memory, byteOffset, bytes, packet.start + headerLength, byteCount);
            send = (flags & Flags.INJECT) != 0 ? null : host.openSend(channel.peer, flags, tag, byteCount, context);
        } catch (IndexOutOfBoundsException
                | IllegalStateException
                | WrongThreadException
                | InternalError
                | OutOfMemoryError e) {
            queue.release(packet);
            return DECLINED;
        }
        packet.length = headerLength + (int) byteCount;
        packet.operationId = send == null ? Packet.NO_OPERATION : send.id;
        packet.tag = tag;
        packet.context = context;
        post(packet, flags, (int) byteCount);
        return PENDING;
    }

    private void post(Packet packet, long flags, int size) {
        packet.flags = flags;
        packet.messageSize = size;
        packet.confirmed = (flags & Flags.TRANSMIT) != 0;
        packet.promised = !packet.confirmed;
        packet.replaceable = true;
        packet.messageId = channel.nextMessageId++;
        channel.credit.spend(size);
        eager.add(size);
        channel.transmitQueue.post(packet);
        transmitter.posted((flags & Flags.MORE) != 0);
    }
}
