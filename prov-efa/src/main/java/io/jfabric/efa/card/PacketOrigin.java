package io.jfabric.efa.card;

import io.jfabric.bufpool.PooledBuffer;
import io.jfabric.net.builtin.Identity;
import io.jfabric.net.builtin.Origin;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.MalformedPacket;
import io.jfabric.verbs.ReceiveQueue;
import org.jspecify.annotations.Nullable;

/** Works out who has sent the packet that is being handled. Reused. */
final class PacketOrigin implements Origin {
    private final Destinations destinations;
    private final ReceiveQueue receives;
    private final Header header = new Header();
    private long id;
    private int length;
    private int handleNumber;
    private int queuePair;

    PacketOrigin(Destinations destinations, ReceiveQueue receives) {
        this.destinations = destinations;
        this.receives = receives;
    }

    PacketOrigin of(Completions.Entry packet) {
        id = packet.id;
        length = packet.length;
        handleNumber = packet.handleNumber;
        queuePair = packet.queuePair;
        return this;
    }

    @Override
    public @Nullable Destination owner(int connectionId) {
        Destination sender = destinations.find(handleNumber, queuePair, connectionId);
        if (sender == null) {
            sender = stranger();
        }
        if (sender != null) {
            destinations.heard(sender);
        }
        return sender;
    }

    @Override
    public @Nullable Destination latestOwner() {
        Destination sender = destinations.latest(handleNumber, queuePair);
        if (sender != null) {
            destinations.heard(sender);
        }
        return sender;
    }

    /** Reads the sender from the packet. Until it has had our handshake, a peer puts its address in each. */
    @Nullable
    Destination stranger() {
        try {
            PooledBuffer buffer = receives.bufferOf(id);
            header.read(buffer.chunk(), buffer.offset(), length);
        } catch (MalformedPacket unreadable) {
            return null; // which the engine counts and logs
        }
        if (header.type.isRequest() && header.has(Header.RAW_ADDRESS)) {
            return destinations.at(new Identity(header.gidHigh, header.gidLow, header.queuePair, header.connectionId));
        }
        return header.hasConnectionId() ? destinations.find(queuePair, header.connectionId) : null;
    }
}
