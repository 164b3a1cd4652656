package io.jfabric.efa.protocol;

import static java.util.Objects.requireNonNull;

import io.jfabric.FabricException;
import io.jfabric.provider.Failure;
import io.jfabric.provider.Flags;
import io.jfabric.provider.Operation;
import io.jfabric.provider.Route;
import io.jfabric.provider.operation.PeerState;
import org.jspecify.annotations.Nullable;

/** The way to one peer through the device. It outlasts a channel where the device can start afresh. */
final class DeviceRoute implements Route {
    private final Engine engine;
    private final PeerState remote;
    private @Nullable Channel channel;

    DeviceRoute(Engine engine, PeerState remote) {
        this.engine = engine;
        this.remote = remote;
    }

    @Override
    public @Nullable Failure open() {
        try {
            if (channel == null || channel.failure != null) {
                channel = engine.channelTo(remote);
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

    @Override
    public void watch() {
        Failure failure = open();
        if (failure != null) {
            engine.failReceives(remote, failure);
        }
    }
}
