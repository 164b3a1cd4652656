package io.jfabric.net;

import io.jfabric.Address;
import io.jfabric.Capability;
import io.jfabric.EndpointOption;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Info;
import io.jfabric.Memory;
import io.jfabric.ServiceName;
import io.jfabric.core.EndpointTransport;
import io.jfabric.core.Options;
import io.jfabric.core.PathChoice;
import io.jfabric.core.Region;
import io.jfabric.core.TransportDomain;
import io.jfabric.core.TransportHost;
import io.jfabric.net.builtin.BuiltinSetup;
import io.jfabric.net.builtin.CardMemory;
import io.jfabric.net.builtin.Clock;
import io.jfabric.net.device.Card;
import io.jfabric.net.device.Device;
import io.jfabric.net.protocol.Engine;
import io.jfabric.net.protocol.peer.Tuning;
import io.jfabric.net.tcp.TcpCard;
import io.jfabric.os.Initialisers;
import io.jfabric.os.Log;
import io.jfabric.shm.ShmDomain;
import io.jfabric.shm.ShmTransport;
import java.lang.System.Logger.Level;
import java.lang.foreign.Arena;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A domain: a card, and the shared memory through which its endpoints reach this host's. */
final class NetDomain implements TransportDomain {
    /** libfabric's choice. The engine resends after that, with pauses that grow. */
    private static final long RNR_RETRY = 3;

    private static final long RNR_FOR_EVER = 7;
    private static final String WITHOUT_SHM = "this endpoint's provider, settings or options allow no shared memory";
    private static final String BEYOND_SHM =
            "it is on another host, in another container with no shared FI_SHM_DIR, of another user, or has no shared memory";

    private static final Initialisers CLASSES = new Initialisers(NetDomain.class, """
            NetSettings builtin.DeviceExtras device.Attributes$Trait device.Request$Kind packet.Layouts$1 packet.PacketType
            packet.PlainEager protocol.Engine protocol.PacketDispatcher protocol.PacketDispatcher$1
            protocol.peer.AccessBarrier$Way protocol.peer.LocalSide protocol.peer.ReorderWindow protocol.peer.TransmitQueue
            protocol.receive.MediumOrLongReceive$Kind protocol.send.EagerOrMediumSend protocol.send.EagerOrMediumSend$1
            protocol.send.LongCtsOrReadSend
            protocol.send.LongCtsOrReadSend$State protocol.transfer.Inflow socket.Acceptor socket.Dial socket.EncryptedWire
            socket.Flusher socket.FrameWriter socket.FrameWriter$1 socket.Frames socket.Greeting socket.Network$Reach
            socket.Watchdog
            """);

    private final Map<String, String> settings;
    private final Card card;
    private final Card.Context context;
    private final Tuning tuning;
    private final ShmDomain shm;
    private final boolean usesShm;
    private final boolean takesDeviceMemory;

    /** Why other hosts cannot reach its endpoints, until the first has said so. */
    private volatile @Nullable String unreachable;

    NetDomain(Info info, Card card, boolean usesShm, @Nullable String unreachable) {
        CLASSES.run();
        this.unreachable = unreachable;
        settings = info.settings();
        this.card = card;
        this.usesShm = usesShm;
        takesDeviceMemory = info.has(Capability.HMEM);
        tuning = NetSettings.tuning(settings, card.attributes());
        shm = new ShmDomain(info, address -> check(address, card));
        context = card.openContext(info);
    }

    private static void check(Address address, Card card) {
        String fabric = card.attributes().fabricName();
        if (!address.format().equals(fabric)) {
            throw new FabricException(
                    Errno.EINVAL, address + " is not an address of " + fabric + "; do both sides use one fabric?");
        }
        card.checkAddress(address);
    }

    @Override
    public void checkAddress(Address address) {
        check(address, card);
    }

    @Override
    public Address resolve(ServiceName name) {
        return card.resolve(name);
    }

    @Override
    public Options options() {
        return Options.COMMON
                .define(EndpointOption.SHARED_MEMORY_PERMITTED, usesShm)
                .define(EndpointOption.RNR_RETRY, RNR_RETRY);
    }

    @Override
    public EndpointTransport openTransport(TransportHost host, @Nullable Address address, Options options) {
        long retries = options.get(EndpointOption.RNR_RETRY);
        if (retries > RNR_FOR_EVER) {
            throw new IllegalArgumentException(
                    EndpointOption.RNR_RETRY + " must be from 0 to " + RNR_FOR_EVER + ", not " + retries);
        }
        Device device = context.open(new BuiltinSetup(
                Optional.ofNullable(address), settings, tuning.backing(), options, shm.socketLoop(), host::wake));
        String why = unreachable;
        unreachable = null;
        if (why != null) {
            new Log("io.jfabric.net").log(Level.WARNING, "other hosts cannot reach " + device.address() + ": " + why);
        }
        Clock clock = new Clock.Real(shm.socketLoop());
        ShmTransport near = null;
        try {
            if (!device.address().format().equals(card.attributes().fabricName())) {
                throw new IllegalStateException("the format of the address " + device.address() + " is not "
                        + card.attributes().fabricName());
            }
            if (!options.get(EndpointOption.SHARED_MEMORY_PERMITTED) || !usesShm) {
                return new Engine(host, device, card.attributes(), tuning, path(WITHOUT_SHM), clock);
            }
            near = shm.openTransport(host, device.address(), options);
            return new HybridTransport(
                    near, new Engine(host, device, card.attributes(), tuning, path(BEYOND_SHM), clock));
        } catch (RuntimeException e) {
            if (near != null) {
                near.close();
            }
            device.close();
            throw e;
        }
    }

    private PathChoice path(String reason) {
        return new PathChoice(
                card instanceof TcpCard ? "tcp" : card.attributes().fabricName(), reason);
    }

    @Override
    public Region allocate(Region.Owner domain, long byteSize) {
        return shm.allocate(domain, byteSize);
    }

    @SuppressWarnings("MustBeClosedChecker") // the region closes the arena
    @Override
    public Region allocateOnNic(Region.Owner domain, long byteSize) {
        if (!(context instanceof CardMemory own)) {
            Arena arena = Arena.ofShared();
            return regionOf(domain, Memory.wrap(card.allocate(byteSize, arena)), arena::close);
        }
        if (!takesDeviceMemory) {
            throw new FabricException(Errno.ENOSYS, "the card's memory is device memory, which needs Capability.HMEM");
        }
        CardMemory.Block block = own.allocate(byteSize);
        return regionOf(domain, block.memory(), block.free());
    }

    private static Region regionOf(Region.Owner domain, Memory memory, Runnable free) {
        return new Region(domain, memory) {
            @Override
            protected void free() {
                free.run();
            }
        };
    }

    @Override
    public void close() {
        context.close();
        shm.close();
    }
}
