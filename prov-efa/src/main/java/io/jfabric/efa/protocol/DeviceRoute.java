package io.jfabric.efa.protocol;

import static java.util.Objects.requireNonNull;

import io.jfabric.FabricException;
import io.jfabric.provider.Failure;
import io.jfabric.provider.Flags;
import io.jfabric.provider.Operation;
import io.jfabric.provider.PeerState;
import io.jfabric.provider.Route;
import org.jspecify.annotations.Nullable;

/** The way to one peer through the device. It outlasts a channel where the device can start afresh. */
final class DeviceRoute implements Route {
    private final Engine engine;
    private final PeerState peer;
    private @Nullable Channel channel;

    DeviceRoute(Engine engine, PeerState peer) {
        this.engine = engine;
        this.peer = peer;
    }

    @Override
    public @Nullable Failure open() {
        try {
            if (channel == null || channel.failure != null) {
                channel = engine.channelTo(peer);
                peer.setLane(channel.lane);
            }
            return channel.failure;
        } catch (FabricException e) {
            return new Failure(e.errno(), String.valueOf(e.getMessage()));
        }
    }

    @Override
    public boolean tryQueue(Operation operation) {
        boolean more = operation.is(Flags.MORE);
        boolean accepted = requireNonNull(channel).tryQueue(operation);
        engine.posted(more);
        return accepted;
    }
}
