package io.jfabric.efa.protocol.peer;

import io.jfabric.Address;
import io.jfabric.efa.device.Attributes;
import io.jfabric.efa.device.Identity;
import io.jfabric.efa.packet.Features;
import io.jfabric.efa.packet.Header;
import io.jfabric.efa.packet.PacketType;
import io.jfabric.os.Log;
import java.lang.System.Logger.Level;

/** What an endpoint tells its peers of itself, and the sizes that follow from its card and its tuning. */
public final class LocalSide {
    private static final Log LOG = new Log("io.jfabric.efa");

    public final Tuning tuning;
    public final int packetSize;
    public final int maxRdmaSize;
    final long features;
    public final int connectionId;

    /** The bytes of a window that this side grants. */
    public final long window;

    /** Whether the device has connections, whose end tells of a peer's. */
    public final boolean isConnected;

    private final Address address;
    private final Header outgoing = new Header();

    /** Describes the endpoint with an address. */
    public LocalSide(Address address, Attributes attributes, Tuning tuning) {
        this.address = address;
        this.tuning = tuning;
        packetSize = attributes.packetSize();
        maxRdmaSize = attributes.maxRdmaSize();
        isConnected = attributes.isConnected();
        window = (long) tuning.window() * (packetSize - Header.DATA);
        features = Features.DELIVERY_COMPLETE
                | Features.WANTS_CONNECTION_ID
                | Features.READ_NACK
                | (tuning.usesRdma() && attributes.reads() ? Features.RDMA_READ : 0)
                | (tuning.usesRdma() && attributes.writes() ? Features.RDMA_WRITE : 0);
        Identity self = Identity.fromBytes(address.identity());
        connectionId = self.connectionId();
        outgoing.gidHigh = self.gidHigh();
        outgoing.gidLow = self.gidLow();
        outgoing.queuePair = self.queuePair();
        outgoing.connectionId = connectionId;
        outgoing.deviceVersion = attributes.version();
    }

    /** Tells whether this side has any of some features. */
    public boolean has(long wanted) {
        return (features & wanted) != 0;
    }

    /** Starts the endpoint's one outgoing header. */
    Header header(PacketType type, int flags) {
        return outgoing.start(type, flags);
    }

    /** Logs a warning in the endpoint's name. */
    public void warn(String message) {
        LOG.log(Level.WARNING, address + " " + message);
    }
}
