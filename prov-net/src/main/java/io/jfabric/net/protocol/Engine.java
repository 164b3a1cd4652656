package io.jfabric.net.protocol;

import io.jfabric.Address;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Statistics;
import io.jfabric.core.EndpointTransport;
import io.jfabric.core.PathChoice;
import io.jfabric.core.PeerState;
import io.jfabric.core.Region;
import io.jfabric.core.Route;
import io.jfabric.core.TransportHost;
import io.jfabric.net.builtin.Clock;
import io.jfabric.net.device.Attributes;
import io.jfabric.net.device.Attributes.Trait;
import io.jfabric.net.device.Device;
import io.jfabric.net.device.Path;
import io.jfabric.net.packet.Features;
import io.jfabric.net.protocol.access.Accesses;
import io.jfabric.net.protocol.memory.PacketStash;
import io.jfabric.net.protocol.memory.RegistrationCache;
import io.jfabric.net.protocol.memory.SharedRegions;
import io.jfabric.net.protocol.peer.Channel;
import io.jfabric.net.protocol.peer.ChannelTable;
import io.jfabric.net.protocol.peer.FlowTable;
import io.jfabric.net.protocol.peer.LocalSide;
import io.jfabric.net.protocol.peer.PacketPool;
import io.jfabric.net.protocol.peer.Transmitter;
import io.jfabric.net.protocol.peer.Tuning;
import io.jfabric.net.protocol.receive.Messages;
import io.jfabric.net.protocol.send.DeviceRoute;
import io.jfabric.net.protocol.send.ProtocolSelector;
import io.jfabric.os.SeparateCall;
import io.jfabric.spi.Failure;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The protocol of one endpoint. It joins the parts, drives them, and closes them. */
public final class Engine implements EndpointTransport {
    /** The longest sleep while only time can end a wait. */
    private static final long NAP_NANOS = 10_000_000;

    /** The longest that closing waits for the device to send what it has, unless that has been promised. */
    private static final long LINGER_NANOS = 2_000_000_000L;

    private static final long LINGER_STEP_NANOS = 50_000;
    private static final Duration TICK = Duration.ofMillis(500);

    /** For working buffers that last as long as the engine. */
    @SuppressWarnings("MustBeClosedChecker") // close() does
    private final Arena arena = Arena.ofShared();

    private final TransportHost host;
    private final Device device;
    private final Clock clock;
    private final LocalSide local;
    private final PacketStash stash;
    private final FlowTable flows = new FlowTable();
    private final PacketPool packets;
    private final RegistrationCache localBuffers;
    private final RegistrationCache shownBuffers;
    private final SharedRegions regions;
    private final Transmitter transmitter;
    private final ProtocolSelector selector;
    private final ChannelTable channels;
    private final DeviceEvents events;
    private final SeparateCall pollDevice;

    /** Made for the first channel, since it starts the domain's thread. */
    private @Nullable Runnable tickTimer;

    private volatile boolean tickDue;

    /** Starts an engine, which closes the device when it closes. */
    public Engine(
            TransportHost host, Device device, Attributes attributes, Tuning tuning, PathChoice path, Clock real) {
        this.host = host;
        this.device = device;
        local = new LocalSide(device, attributes, tuning, path);
        clock = local.extras.clock(real);
        packets = new PacketPool(device, local.packetSize, tuning.backing());
        stash = new PacketStash(arena.allocate(local.packetSize, Long.BYTES));
        long cachedBytes = attributes.has(Trait.PINS_MEMORY) ? tuning.cachedBytes() : Long.MAX_VALUE;
        localBuffers = new RegistrationCache(host, device, Set.of(), tuning.cachedCount(), cachedBytes);
        shownBuffers =
                new RegistrationCache(host, device, Set.of(RemoteAccess.READ), tuning.cachedCount(), cachedBytes);
        regions = new SharedRegions(device, local.has(Features.RDMA_READ | Features.RDMA_WRITE));
        transmitter = new Transmitter(device);
        selector = new ProtocolSelector(host, local, flows, localBuffers, shownBuffers);
        channels = new ChannelTable(host, device, local, packets, this::openChannel);
        Messages messages = new Messages(host, local, flows, localBuffers, stash);
        Accesses accesses = new Accesses(host, local, flows, localBuffers, arena);
        DeviceEvents listener = new DeviceEvents(
                host, local, channels, new PacketDispatcher(host, local, channels, flows, messages, accesses, arena));
        events = listener;
        pollDevice = new SeparateCall(() -> device.poll(listener));
    }

    private Channel openChannel(PeerState peer, Path path) {
        tickLater();
        return new Channel(host, local, peer, path, flows, selector, stash, packets, transmitter);
    }

    @Override
    public Address address() {
        return device.address();
    }

    @Override
    public Route routeTo(PeerState peer) {
        return new DeviceRoute(host, local, channels, transmitter, peer, pollDevice::call);
    }

    /** Tells whether packets have gone to or come from a peer. */
    public boolean knows(PeerState peer) {
        return channels.knows(peer);
    }

    @Override
    public int progress() {
        int work = host.isReceiveQueueFull() ? 0 : pollDevice.call();
        if (tickDue) {
            tick();
        }
        return work + transmitter.progress();
    }

    @Override
    public void disconnect(PeerState peer, Failure failure) {
        channels.disconnect(peer, failure);
    }

    private void tickLater() {
        if (tickTimer == null) {
            tickTimer = clock.timer(TICK, () -> {
                tickDue = true;
                host.wake();
            });
        }
        tickTimer.run();
    }

    private void tick() {
        tickDue = false;
        try {
            if (!channels.isEmpty()) {
                tickLater(); // first, so that a tick which runs out of memory is not the last
            }
        } catch (OutOfMemoryError e) {
            tickDue = true;
        }
        device.tick();
        localBuffers.purge();
        shownBuffers.purge();
        channels.probeSilentPeers();
    }

    @Override
    public List<Integer> wakeDescriptors() {
        return device.wakeDescriptors();
    }

    @Override
    public long prepareToSleep() {
        if (host.isReceiveQueueFull()) {
            return NAP_NANOS; // the device is not polled, so what it holds is no reason to stay awake
        }
        long nanos = device.prepareToSleep();
        return transmitter.isBlocked() ? Math.min(nanos, NAP_NANOS) : nanos;
    }

    @Override
    public RemoteRegion termsFor(Region region, Set<RemoteAccess> access, byte traits) {
        return regions.termsFor(region, access, traits);
    }

    @Override
    public void report(Statistics.Builder statistics) {
        statistics
                .stagedBytes(stash.byteCount() + packets.lentBytes())
                .registeredBytes(localBuffers.byteCount() + shownBuffers.byteCount() + packets.registeredBytes());
    }

    /** The devices with connections wait at the exit by themselves, and need no guard for that. */
    @Override
    public boolean needsExitDrain() {
        return !local.isConnected;
    }

    @Override
    public List<Address> owedPeers() {
        return packets.channelsWithPromises().stream()
                .map(channel -> channel.peer.address())
                .toList();
    }

    @Override
    public void withdraw(Region region) {
        regions.withdraw(region);
        localBuffers.purge();
        shownBuffers.purge();
    }

    @Override
    public void close() {
        events.mute();
        regions.close();
        shownBuffers.close();
        if (local.isConnected) {
            localBuffers.close(); // which ends long requests early; on a card, it could stop the queue pair
        }
        linger();
        if (!local.isConnected) {
            packets.channelsWithPromises().forEach(events::abandoned);
            localBuffers.close();
        }
        packets.close();
        device.close();
        stash.close();
        arena.close();
    }

    private void linger() {
        device.tick();
        long start = clock.nanoTime();
        for (long waited = 0;
                waited < LINGER_NANOS || local.extras.owesDeliveryAfter(waited);
                waited = clock.nanoTime() - start) {
            transmitter.flush();
            int work = device.poll(events);
            if (!device.isSending() && !transmitter.isBlocked()) {
                return;
            }
            if (work == 0) {
                clock.sleep(Math.max(LINGER_STEP_NANOS, Math.min(waited / 8, NAP_NANOS)));
            }
        }
        local.extras.giveUp(events);
    }
}
