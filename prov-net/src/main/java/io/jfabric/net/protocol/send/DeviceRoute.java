package io.jfabric.net.protocol.send;

import static java.util.Objects.requireNonNull;

import io.jfabric.FabricException;
import io.jfabric.core.Flags;
import io.jfabric.core.Operation;
import io.jfabric.core.PeerState;
import io.jfabric.core.Route;
import io.jfabric.core.TransportHost;
import io.jfabric.net.protocol.peer.Channel;
import io.jfabric.net.protocol.peer.ChannelTable;
import io.jfabric.net.protocol.peer.LocalSide;
import io.jfabric.net.protocol.peer.Transmitter;
import io.jfabric.spi.Failure;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** The way to one peer through the device. It outlasts a channel where the device can start afresh. */
public final class DeviceRoute implements Route {
    private final TransportHost host;
    private final LocalSide local;
    private final ChannelTable channels;
    private final Transmitter transmitter;
    private final PeerState peer;
    private final IntSupplier poll;
    private @Nullable Channel channel;

    /** Makes a route, without making contact yet. It polls the device only to finish with a peer that has hung up. */
    public DeviceRoute(
            TransportHost host,
            LocalSide local,
            ChannelTable channels,
            Transmitter transmitter,
            PeerState peer,
            IntSupplier poll) {
        this.poll = poll;
        this.host = host;
        this.local = local;
        this.channels = channels;
        this.transmitter = transmitter;
        this.peer = peer;
    }

    @Override
    public @Nullable Failure open() {
        try {
            Channel current = channel();
            if (current.hasHungUp()) {
                int _ = poll.getAsInt(); // what follows is for the peer's successor
                current = channel();
            }
            return current.failure;
        } catch (FabricException e) {
            return Failure.of(e);
        }
    }

    private Channel channel() {
        if (channel == null || channel.failure != null) {
            Channel opened = channels.channelTo(peer);
            peer.setLane(new EagerLane(host, opened, transmitter, local.connectionId));
            channel = opened;
        }
        return channel;
    }

    @Override
    public boolean tryQueue(Operation operation) {
        boolean more = operation.is(Flags.MORE);
        boolean accepted = requireNonNull(channel).tryQueue(operation);
        transmitter.posted(more);
        return accepted;
    }

    @Override
    public boolean tryCancel(Operation send, Failure failure) {
        boolean cancelled = channel != null && channel.tryCancel(send, failure);
        transmitter.posted(false);
        return cancelled;
    }

    @Override
    public boolean tryRelease(Operation operation) {
        return requireNonNull(channel).tryRelease(operation);
    }
}
