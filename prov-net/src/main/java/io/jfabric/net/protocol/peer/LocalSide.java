package io.jfabric.net.protocol.peer;

import io.jfabric.Address;
import io.jfabric.core.PathChoice;
import io.jfabric.net.builtin.DeviceExtras;
import io.jfabric.net.builtin.Identity;
import io.jfabric.net.device.Attributes;
import io.jfabric.net.device.Attributes.Trait;
import io.jfabric.net.device.Device;
import io.jfabric.net.packet.Features;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.PacketType;
import io.jfabric.os.Log;
import java.lang.System.Logger.Level;

/** What an endpoint tells its peers of itself, and the sizes that follow from its card and its tuning. */
public final class LocalSide {
    private static final Log LOG = new Log("io.jfabric.net");

    public final DeviceExtras extras;

    public final Tuning tuning;
    public final PathChoice path;
    public final int packetSize;
    public final int maxRdmaSize;
    final long features;
    public final int connectionId;

    /** The bytes of a window that this side grants. */
    public final long window;

    /** Whether the device has connections, whose end tells of a peer's. */
    public final boolean isConnected;

    /** Whether accesses must keep their order. */
    public final boolean isOrdered;

    private final boolean isFirstGeneration;
    private final Address address;
    private final Header outgoing = new Header();

    /** Describes the endpoint that has a device. */
    public LocalSide(Device device, Attributes attributes, Tuning tuning, PathChoice path) {
        this.path = path;
        extras = device instanceof DeviceExtras own ? own : DeviceExtras.NONE;
        address = device.address();
        isFirstGeneration = extras.version() == Features.FIRST_GENERATION;
        this.tuning = tuning;
        packetSize = attributes.packetSize();
        maxRdmaSize = attributes.maxRdmaSize();
        isConnected = attributes.has(Trait.CONNECTED);
        isOrdered = attributes.has(Trait.ORDERED);
        window = (long) tuning.window() * (packetSize - Header.DATA);
        features = Features.DELIVERY_COMPLETE
                | Features.WANTS_CONNECTION_ID
                | Features.READ_NACK
                | (extras.takesUnsolicitedWrites() ? Features.UNSOLICITED_WRITES : 0)
                | (tuning.usesRdma() && attributes.has(Trait.RDMA_READ) ? Features.RDMA_READ : 0)
                | (tuning.usesRdma() && attributes.has(Trait.RDMA_WRITE) ? Features.RDMA_WRITE : 0);
        Identity self = extras.identity();
        connectionId = self.connectionId();
        outgoing.gidHigh = self.gidHigh();
        outgoing.gidLow = self.gidLow();
        outgoing.queuePair = self.queuePair();
        outgoing.connectionId = connectionId;
        outgoing.deviceVersion = extras.version();
    }

    /** Tells whether this side has any of some features. */
    public boolean has(long wanted) {
        return (features & wanted) != 0;
    }

    /** Returns those features of a peer's handshake that this side can make use of. */
    long usable(Header handshake) {
        boolean peerIsFirst =
                handshake.has(Header.DEVICE_VERSION) && handshake.deviceVersion == Features.FIRST_GENERATION;
        return peerIsFirst == isFirstGeneration ? handshake.features : handshake.features & ~Features.RDMA_READ;
    }

    /** Tells whether the device can carry the data of a write to a peer whose handshake has come. */
    public boolean writesDataTo(Channel channel) {
        return has(Features.UNSOLICITED_WRITES) == channel.peerHas(Features.UNSOLICITED_WRITES)
                && extras.writesDataTo(channel.path);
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
