package io.jfabric.provider.channel;

import static java.util.Objects.requireNonNull;

import io.jfabric.Errno;
import io.jfabric.core.Failure;
import io.jfabric.core.Incidents;
import io.jfabric.core.Operation;
import io.jfabric.core.PeerState;
import io.jfabric.core.Route;
import io.jfabric.core.TransportHost;
import io.jfabric.transport.Transport;
import java.io.IOException;
import java.nio.channels.ByteChannel;
import org.jspecify.annotations.Nullable;

/** The way to one peer. It connects on first use, and again after a link has ended. */
final class ChannelRoute implements Route {
    private final Transport transport;
    private final Scheduler scheduler;
    private final TransportHost host;
    private final PeerState peer;
    private @Nullable Initiator link;

    ChannelRoute(Transport transport, Scheduler scheduler, TransportHost host, PeerState peer) {
        this.transport = transport;
        this.scheduler = scheduler;
        this.host = host;
        this.peer = peer;
    }

    @Override
    public @Nullable Failure open() {
        if (link != null) {
            return null;
        }
        ByteChannel channel;
        try {
            channel = transport.connect(peer.address());
        } catch (IOException e) {
            return new Failure(Errno.ECONNREFUSED, "cannot reach " + peer + ": " + e.getMessage());
        }
        try {
            Initiator opened = new Initiator(
                    new FramedChannel(channel).widen(), scheduler, host, transport.address(), peer, this::ended);
            scheduler.add(opened);
            link = opened;
        } finally {
            if (link == null) {
                FramedChannel.close(channel);
            }
        }
        peer.hold();
        host.contactMade(peer);
        return null;
    }

    private void ended(Failure failure) {
        link = null;
        Incidents.peerLost(peer.address(), failure.message());
        host.peerLost(peer, failure);
        host.contactEnded(peer, failure);
        peer.release();
    }

    @Override
    public boolean tryQueue(Operation operation) {
        return requireNonNull(link).tryQueue(operation);
    }

    @Override
    public boolean tryCancel(Operation send, Failure failure) {
        return requireNonNull(link).tryCancel(send, failure);
    }

    @Override
    public void disconnect(Failure failure) {
        if (link != null) {
            link.end(failure);
        }
    }
}
