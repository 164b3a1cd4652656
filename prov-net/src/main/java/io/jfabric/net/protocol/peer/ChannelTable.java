package io.jfabric.net.protocol.peer;

import io.jfabric.Address;
import io.jfabric.FabricException;
import io.jfabric.core.EndpointTransport;
import io.jfabric.core.PeerState;
import io.jfabric.core.TransportHost;
import io.jfabric.net.device.Device;
import io.jfabric.net.device.Path;
import io.jfabric.spi.Failure;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** An endpoint's channels, from a peer's first contact until its loss. */
public final class ChannelTable {
    private static final int SEARCHES_PER_CHANGE = 16;

    private final TransportHost host;
    private final Device device;
    private final LocalSide local;
    private final PacketPool packets;
    private final BiFunction<PeerState, Path, Channel> maker;
    private final IdentityHashMap<Path, Channel> channels = new IdentityHashMap<>();
    private final Map<PeerState, Channel> byPeer = new HashMap<>();
    private @Nullable Channel lastFound;
    private int searches;
    private long shortages;

    /** Makes an empty table, whose channels come from {@code maker}. */
    public ChannelTable(
            TransportHost host,
            Device device,
            LocalSide local,
            PacketPool packets,
            BiFunction<PeerState, Path, Channel> maker) {
        this.host = host;
        this.device = device;
        this.local = local;
        this.packets = packets;
        this.maker = maker;
    }

    /** Tells whether no peer has a channel. */
    public boolean isEmpty() {
        return channels.isEmpty();
    }

    /** Tells whether packets have gone to or come from a peer. */
    public boolean knows(PeerState peer) {
        return byPeer.containsKey(peer);
    }

    /** Returns the channel to a peer, or throws a {@link FabricException}. */
    public Channel channelTo(PeerState peer) {
        packets.reserve(1);
        Path path = device.pathTo(peer.address());
        Channel channel = channels.get(path);
        return channel == null ? open(peer, path) : channel;
    }

    /** Returns the channel of a peer that has been heard, or {@code null} if it cannot be answered. */
    @Nullable
    public Channel channelOf(Path path) {
        Channel channel = channels.get(path);
        if (channel != null || !canAnswer(path.address())) {
            return channel;
        }
        if (!local.isConnected || local.extras.isBlind()) {
            host.makeRoom();
        }
        return open(host.peerAt(path.address()), path);
    }

    /** Tells whether a peer that has called may be heard now. */
    public boolean admits(Address caller) {
        return host.admits(caller) && canAnswer(caller);
    }

    private boolean canAnswer(Address peer) {
        try {
            packets.reserve(1);
            return true;
        } catch (FabricException e) {
            if (Long.bitCount(++shortages) == 1) {
                local.warn("cannot answer " + peer + ": " + e.getMessage());
            }
            return false;
        }
    }

    private Channel open(PeerState peer, Path path) {
        Channel channel = maker.apply(peer, path);
        channels.put(path, channel);
        byPeer.put(peer, channel);
        return channel;
    }

    /** Returns a path's channel, if it has one. */
    @SuppressWarnings("ReferenceEquality")
    @Nullable
    public Channel find(Path path) {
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

    /** A card reports a death only when a send fails, so a silent peer that is waited for is sent something. */
    public void probeSilentPeers() {
        if (local.isConnected && !local.extras.isBlind()) {
            return;
        }
        for (Channel channel : channels.values()) {
            if (channel.heard || !channel.isWaiting()) {
                channel.heard = false;
            } else if (local.isConnected) {
                local.extras.probe(channel.path);
            } else {
                channel.probeIfIdle();
            }
        }
    }

    /** Gives up on a peer that is still there. */
    public void cutOff(Channel channel, Failure failure) {
        local.warn("cut off a peer: " + failure.message());
        lose(channel, failure);
        if (!local.isConnected) {
            channel.sayCutOff();
            return;
        }
        boolean losesPromises = local.extras.hasUntakenPromises(channel.path);
        device.drop(channel.path);
        if (losesPromises) {
            host.reportLostSends(channel.peer.address(), failure);
        }
    }

    /** See {@link EndpointTransport#disconnect}. */
    public void disconnect(PeerState peer, Failure failure) {
        local.extras.dropCalls(peer.address());
        Channel channel = byPeer.get(peer);
        if (channel == null || channel.failure != null) {
            return;
        }
        lose(channel, failure);
        if (local.isConnected) {
            device.drop(channel.path);
        } else {
            channel.sayCutOff();
        }
    }

    /** Fails all that needs a peer. On a card its channel stays while the peer may be alive, since message ids cannot start afresh there. */
    public void lose(Channel channel, Failure failure) {

        channel.fail(failure);
        host.peerLost(channel.peer, failure);
        if (local.isConnected) {
            forget(channel);
        } else {
            device.drop(channel.path);
        }
    }

    /** Removes a channel that has failed, so that the next contact starts afresh. */
    public void forget(Channel channel) {
        channels.remove(channel.path);
        byPeer.remove(channel.peer);
        channel.peer.release();
    }
}
