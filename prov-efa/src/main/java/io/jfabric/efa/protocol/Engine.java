package io.jfabric.efa.protocol;

import io.jfabric.Address;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Statistics;
import io.jfabric.efa.device.Attributes;
import io.jfabric.efa.device.Device;
import io.jfabric.efa.device.Identity;
import io.jfabric.efa.device.LinkedQueue;
import io.jfabric.efa.device.Path;
import io.jfabric.efa.device.Registration;
import io.jfabric.efa.packet.Features;
import io.jfabric.efa.packet.Header;
import io.jfabric.os.Linux;
import io.jfabric.os.Log;
import io.jfabric.os.SeparateCall;
import io.jfabric.os.SocketLoop;
import io.jfabric.provider.Failure;
import io.jfabric.provider.Incidents;
import io.jfabric.provider.Meter;
import io.jfabric.provider.PeerState;
import io.jfabric.provider.Region;
import io.jfabric.provider.Route;
import io.jfabric.provider.Transport;
import io.jfabric.provider.TransportHost;
import io.jfabric.provider.Verdict;
import java.lang.System.Logger.Level;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The protocol of one endpoint: its channels, their turns at the device, and what the device gives back. */
public final class Engine implements Transport {
    private static final Log LOG = new Log("io.jfabric.efa");

    /** The longest sleep while only time can end a wait. */
    private static final long NAP_NANOS = 10_000_000;

    /** The longest that closing waits for the device to send what it has. */
    private static final long LINGER_NANOS = 2_000_000_000L;

    private static final long LINGER_STEP_NANOS = 50_000;
    private static final Duration TICK = Duration.ofMillis(500);

    /** Posts in a row, with no progress between them, from which on the device may gather them. */
    private static final int BURST = 8;

    private static final int SEARCHES_PER_CHANGE = 16;

    final TransportHost host;
    final Tuning tuning;
    final int packetSize;
    final int maxRdmaSize;
    final long features;

    /** The bytes of a window that this side grants. */
    final long window;

    /** For working buffers that last as long as the engine. */
    @SuppressWarnings("MustBeClosedChecker") // close() does
    final Arena arena = Arena.ofShared();

    final FlowTable flows = new FlowTable();
    final PacketStash stash = new PacketStash();
    final Header outgoing = new Header();
    final Packet[] segments = new Packet[Tuning.MAX_SEGMENTS];
    final SplittableRandom random = new SplittableRandom();
    final Memory draft;
    final PacketPool packets;
    final RegistrationCache localBuffers;
    final RegistrationCache shownBuffers;
    final ProtocolSelector selector;
    final Meter eager;

    private final Device device;
    private final Attributes attributes;
    private final SocketLoop socketLoop;

    private final DeviceEvents events;
    private final SeparateCall pollDevice;
    private final IdentityHashMap<Path, Channel> channels = new IdentityHashMap<>();
    private final Set<PeerState> contacts = new HashSet<>();
    private final Queue<Channel> busy = new LinkedQueue<>();
    private final Map<Region, List<Registration>> shared = new HashMap<>();
    private @Nullable Channel lastFound;
    private int searches;
    private boolean unflushed;
    private int postsInARow;

    private boolean ticking;
    private volatile boolean tickDue;
    private long refusals;

    /** Starts an engine, which closes the device when it closes. */
    public Engine(TransportHost host, Device device, Attributes attributes, Tuning tuning, SocketLoop socketLoop) {
        this.host = host;
        this.device = device;
        this.attributes = attributes;
        this.tuning = tuning;
        this.socketLoop = socketLoop;

        packetSize = attributes.packetSize();
        maxRdmaSize = attributes.maxRdmaSize();
        window = (long) tuning.window() * (packetSize - Header.DATA);

        features = Features.DELIVERY_COMPLETE
                | Features.WANTS_CONNECTION_ID
                | Features.READ_NACK
                | (tuning.usesRdma() && attributes.reads() ? Features.RDMA_READ : 0)
                | (tuning.usesRdma() && attributes.writes() ? Features.RDMA_WRITE : 0);
        Identity self = Identity.fromBytes(device.address().identity());
        outgoing.gidHigh = self.gidHigh();
        outgoing.gidLow = self.gidLow();
        outgoing.queuePair = self.queuePair();
        outgoing.connectionId = self.connectionId();
        outgoing.deviceVersion = attributes.version();
        packets = new PacketPool(device, packetSize, tuning.backing());
        draft = Memory.wrap(arena.allocate(packetSize, Long.BYTES));
        long cachedBytes = attributes.pinsMemory() ? tuning.cachedBytes() : Long.MAX_VALUE;
        localBuffers = new RegistrationCache(host, device, Set.of(), tuning.cachedCount(), cachedBytes);
        shownBuffers =
                new RegistrationCache(host, device, Set.of(RemoteAccess.READ), tuning.cachedCount(), cachedBytes);
        eager = host.meter("efa.eager");
        selector = new ProtocolSelector(this);
        DeviceEvents listener = new DeviceEvents(this);
        events = listener;
        pollDevice = new SeparateCall(() -> device.poll(listener));
    }

    @Override
    public Address address() {
        return device.address();
    }

    @Override
    public Route routeTo(PeerState peer) {
        return new DeviceRoute(this, peer);
    }

    /** Tells whether packets have gone to or come from a peer. */
    public boolean knows(PeerState peer) {
        return contacts.contains(peer);
    }

    boolean reads() {
        return (features & Features.RDMA_READ) != 0;
    }

    Channel channelTo(PeerState peer) {
        packets.reserve(1);
        return channels.computeIfAbsent(device.pathTo(peer.address()), path -> open(peer, path));
    }

    /** Returns the channel of a peer that has been heard, or {@code null} if it cannot be answered. */
    @Nullable
    Channel channelOf(Path path) {
        Channel channel = channels.get(path);
        if (channel == null) {
            try {
                packets.reserve(1);
            } catch (FabricException e) {
                warn("cannot answer " + path.address() + ": " + e.getMessage());
                return null;
            }
            channel = open(host.peerAt(path.address()), path);
            channels.put(path, channel);
        }
        return channel;
    }

    @SuppressWarnings("ReferenceEquality")
    @Nullable
    Channel find(Path path) {
        Channel recent = lastFound;
        return recent != null && recent.path == path && recent.failure == null ? recent : search(path);
    }

    private @Nullable Channel search(Path path) {
        Channel channel = channels.get(path);
        if (++searches % SEARCHES_PER_CHANGE == 0) { // not at each, since storing a reference can cost a full fence
            lastFound = channel;
        }
        return channel;
    }

    private Channel open(PeerState peer, Path path) {
        contacts.add(peer);
        if (!ticking) {
            tickLater();
        }
        return new Channel(this, peer, path);
    }

    void list(Channel channel) {
        if (!channel.listed) {
            channel.listed = true;
            busy.add(channel);
        }
    }

    boolean post(Packet packet) {
        unflushed = true;
        return device.post(packet);
    }

    /** Ends an application's post. */
    void posted(boolean more) {
        if (!more && unflushed) {
            unflushed = false;
            device.flush(++postsInARow > BURST);
        }
    }

    @Override
    public int progress() {
        int work = host.isReceiveQueueFull() ? 0 : pollDevice.call();
        if (tickDue) {
            tick();
        }
        for (int turns = busy.size(); turns > 0; turns--) {
            Channel channel = busy.remove();
            work += channel.progress();
            channel.listed = channel.isBusy() && busy.add(channel);
        }
        if (unflushed || postsInARow > 0) {
            unflushed = false;
            postsInARow = 0;
            device.flush(false);
        }
        return work;
    }

    private void tickLater() {
        ticking = true;
        socketLoop.after(TICK, () -> {
            tickDue = true;
            host.wake();
        });
    }

    /** A card reports a death only when a send fails, so a silent peer that is waited for is sent something. */
    private void tick() {
        tickDue = false;
        ticking = false;
        localBuffers.purge();
        shownBuffers.purge();
        if (!attributes.isConnected()) {
            for (Channel channel : channels.values()) {
                if (!channel.heard && channel.isWaiting() && channel.transmitQueue.isIdle()) {
                    channel.probe();
                }
                channel.heard = false;
            }
        }
        if (!channels.isEmpty()) {
            tickLater();
        }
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
        for (int left = busy.size(); left > 0; left--) {
            Channel channel = busy.remove();
            busy.add(channel);
            nanos = channel.transmitQueue.isBlocked() ? Math.min(nanos, NAP_NANOS) : nanos;
        }
        return nanos;
    }

    /** Tells an initiator that its access has been refused, if it can be told, and otherwise the log. */
    void refuse(Channel channel, boolean understands, int peersId, Verdict verdict) {
        if (understands) {
            channel.refuse(peersId, verdict);
        } else if (Long.bitCount(++refusals) == 1) {
            warn("refused an access of " + channel.peer + ", which is not told (" + refusals + " so far): " + verdict);
        }
    }

    void warn(String message) {
        LOG.log(Level.WARNING, address() + " " + message);
    }

    /** Gives up on a peer that is still there. */
    void cutOff(Channel channel, Failure failure) {
        warn("cut off a peer: " + failure.message());
        lose(channel, failure);
        if (attributes.isConnected()) {
            device.drop(channel.path);
        } else {
            channel.sayCutOff();
        }
    }

    void lose(Channel channel, Failure failure) {
        Incidents.peerLost(channel.peer.address(), failure.message());
        channel.fail(failure);
        host.peerLost(channel.peer, failure);
        if (attributes.isConnected()) {
            channels.remove(channel.path);
            contacts.remove(channel.peer);
            channel.peer.release();
        }
    }

    @Override
    public RemoteRegion termsFor(Region region, Set<RemoteAccess> access, byte traits) {
        boolean reachable =
                (features & (Features.RDMA_READ | Features.RDMA_WRITE)) != 0 && (traits & Region.COUNTED) == 0;
        Registration registration = reachable && region.byteSize() > 0 && (region.isNative() || region.isDevice())
                ? device.register(region, access)
                : null;
        if (registration != null) {
            shared.computeIfAbsent(region, _ -> new ArrayList<>()).add(registration);
        }
        return RemoteRegion.of(
                address(),
                region.byteSize(),
                access,
                region.baseAddress(),
                registration == null ? 0 : registration.remoteKey,
                Linux.randomLong(),
                (byte) (traits | (registration == null ? Region.UNREGISTERED : 0)));
    }

    @Override
    public void report(Statistics.Builder statistics) {
        statistics
                .stagedBytes(stash.byteCount() + packets.lentBytes())
                .registeredBytes(localBuffers.byteCount() + shownBuffers.byteCount() + packets.registeredBytes());
    }

    @Override
    public void withdraw(Region region) {
        Objects.requireNonNullElse(shared.remove(region), List.<Registration>of())
                .forEach(Registration::close);
        localBuffers.purge();
        shownBuffers.purge();
    }

    @Override
    public void close() {
        events.mute();
        shared.values().forEach(registrations -> registrations.forEach(Registration::close));
        shownBuffers.close();
        localBuffers.close();
        linger();
        packets.close();
        device.close();
        stash.close();
        arena.close();
    }

    private void linger() {
        for (long start = System.nanoTime(); System.nanoTime() - start < LINGER_NANOS; ) {
            busy.forEach(channel -> channel.transmitQueue.flush());
            device.flush(false);
            int work = device.poll(events);
            if (!device.isSending() && busy.stream().noneMatch(channel -> channel.transmitQueue.isBlocked())) {
                return;
            }
            if (work == 0) {
                LockSupport.parkNanos(LINGER_STEP_NANOS);
            }
        }
    }
}
