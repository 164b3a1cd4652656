package io.jfabric.provider.channel;

import io.jfabric.Address;
import io.jfabric.core.Failure;
import io.jfabric.core.PeerState;
import io.jfabric.core.Route;
import io.jfabric.core.TransportHost;
import io.jfabric.os.Log;
import io.jfabric.transport.Transport;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.channels.ByteChannel;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Moves one endpoint's bytes over the channels of a provider's {@link Transport}. */
final class ChannelTransport implements io.jfabric.core.EndpointTransport {
    /** The longest sleep while a link waits for something that no event announces. */
    private static final long NAP_NANOS = 10_000_000;

    /** How long closing waits for a channel to take the last injects. */
    private static final Duration LINGER = Duration.ofSeconds(5);

    private final Transport transport;
    private final Address address;
    private final Scheduler scheduler;
    private final TransportHost host;
    private final Targets targets = new Targets();

    ChannelTransport(Transport transport, Scheduler scheduler, TransportHost host) {
        this.transport = transport;
        this.scheduler = scheduler;
        this.host = host;
        address = transport.address();
    }

    @Override
    public Address address() {
        return address;
    }

    @Override
    public Route routeTo(PeerState peer) {
        return new ChannelRoute(transport, scheduler, host, peer);
    }

    @Override
    public int progress() {
        return takeEvents() + scheduler.run();
    }

    private int takeEvents() {
        transport.poll();
        int count = 0;
        for (ByteChannel channel; (channel = scheduler.takeAccepted()) != null; count++) {
            Target target;
            try {
                target = new Target(new FramedChannel(channel), scheduler, host, address, targets);
                scheduler.add(target);
            } catch (OutOfMemoryError e) {
                FramedChannel.close(channel); // or its peer would wait for ever
                throw e;
            }
            targets.add(target);
        }
        return count;
    }

    @Override
    public void drain(PeerState peer) {
        takeEvents();
        Target target = targets.find(peer);
        if (target != null) {
            target.drain();
        }
    }

    @Override
    public void disconnect(PeerState peer, Failure failure) {
        drain(peer);
        Target target = targets.find(peer);
        if (target != null) {
            target.end(failure);
        }
    }

    @Override
    public long prepareToSleep() {
        transport.prepareToSleep();
        return scheduler.isIdle() ? Long.MAX_VALUE : NAP_NANOS;
    }

    @Override
    public void close() {
        try (transport) {
            try {
                linger();
            } finally {
                scheduler.close();
            }
        } catch (IOException e) {
            new Log("io.jfabric").log(Level.WARNING, "cannot close the transport of " + address, e);
        }
    }

    private void linger() {
        long start = System.nanoTime();
        for (Link link : scheduler.links()) {
            FramedChannel frames = link.frames;
            while (frames.owesBytes()) {
                if (System.nanoTime() - start > LINGER.toNanos() && frames.flush() == 0) {
                    new Log("io.jfabric")
                            .log(
                                    Level.WARNING,
                                    address + " has closed before " + link.peerName() + " took its last injects");
                    break;
                }
                if (frames.flush() + frames.discardInput() == 0) { // a target takes nothing while its answers wait
                    transport.poll();
                    LockSupport.parkNanos(NAP_NANOS / 10);
                }
            }
        }
    }
}
