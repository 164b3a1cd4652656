package io.jfabric.efa.protocol;

import static java.util.Objects.requireNonNull;

import io.jfabric.Memory;
import io.jfabric.efa.packet.Header;
import io.jfabric.efa.packet.PlainEager;
import io.jfabric.hmem.IoCursor;
import io.jfabric.provider.Failure;
import io.jfabric.provider.Flags;
import io.jfabric.provider.Lane;
import io.jfabric.provider.Operation;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The short path of a channel: a message that fits one packet and wants no receipt needs that packet and no flow. An
 * inject needs no operation either. Anything else, and any buffer that fails, is left to the {@link ProtocolSelector}.
 */
final class EagerLane implements Lane {
    private static final int NO_OPERATION = -1;

    private final Engine engine;
    private final Channel channel;
    private final int connectionId;

    /** The longest message that the lane takes, which is none before the handshake and after a failure. */
    private long limit = -1;

    EagerLane(Engine engine, Channel channel) {
        this.engine = engine;
        this.channel = channel;
        connectionId = engine.outgoing.connectionId;
    }

    void setUsable(boolean usable) {
        limit = usable ? Math.min(engine.tuning.mediumLimit(), engine.packetSize - Header.MAX_MESSAGE) : -1;
    }

    @Override
    public boolean isOpen() {
        return channel.failure == null;
    }

    @Override
    public int trySend(long flags, long tag, long data, Memory memory, long byteOffset, long byteCount, long context) {
        TransmitQueue queue = channel.transmitQueue;
        if (byteCount > limit
                || (flags & Flags.DELIVERY) != 0
                || channel.hasBacklog()
                || !channel.credit.covers((int) byteCount)
                || !queue.hasRoom(1)) {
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
            send = (flags & Flags.INJECT) != 0
                    ? null
                    : engine.host.openSend(channel.peer, flags, tag, byteCount, context);
        } catch (IndexOutOfBoundsException
                | IllegalStateException
                | WrongThreadException
                | InternalError
                | OutOfMemoryError e) {
            queue.release(packet);
            return DECLINED;
        }
        packet.length = headerLength + (int) byteCount;
        packet.operationId = send == null ? NO_OPERATION : send.id;
        packet.tag = tag;
        packet.context = context;
        post(packet, flags, (int) byteCount);
        return PENDING;
    }

    private void post(Packet packet, long flags, int size) {
        packet.flags = flags;
        packet.messageSize = size;
        packet.confirmed = (flags & Flags.TRANSMIT) != 0;
        packet.replaceable = true;
        packet.messageId = channel.nextMessageId++;
        channel.credit.spend(size);
        engine.eager.add(size);
        channel.transmitQueue.post(packet);
        engine.posted((flags & Flags.MORE) != 0);
    }

    /** Ends the send of a packet that has come back, just before that is released. */
    void finished(Packet packet, @Nullable Failure failure) {
        if (failure != null) {
            channel.credit.refund(packet.messageSize);
        }
        if (packet.operationId == NO_OPERATION) {
            engine.host.endInject(channel.peer, packet.flags, packet.tag, packet.context, failure);
        } else {
            engine.host.endSend(requireNonNull(engine.host.findSend(channel.peer, packet.operationId)), failure);
        }
    }
}
