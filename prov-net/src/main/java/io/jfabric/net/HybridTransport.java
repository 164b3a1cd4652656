package io.jfabric.net;

import io.jfabric.Address;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Statistics;
import io.jfabric.core.EndpointTransport;
import io.jfabric.core.MessageSource;
import io.jfabric.core.PeerState;
import io.jfabric.core.Region;
import io.jfabric.core.Route;
import io.jfabric.net.protocol.Engine;
import io.jfabric.shm.ShmTransport;
import io.jfabric.spi.Failure;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An endpoint's two transports: shm for the peers that it reaches, and the device for the rest. */
record HybridTransport(ShmTransport near, Engine far) implements EndpointTransport {
    @Override
    public Address address() {
        return far.address();
    }

    @Override
    public Route routeTo(PeerState peer) {
        return !far.knows(peer) && near.reaches(peer.address()) ? near.routeTo(peer) : far.routeTo(peer);
    }

    @Override
    public int progress() {
        return near.progress() + far.progress();
    }

    @Override
    public @Nullable MessageSource nextSource() {
        return near.nextSource();
    }

    /** The device reports a loss only after the peer's last packet, but the peer may also have sent through shm. */
    @Override
    public void drain(PeerState peer) {
        near.drain(peer);
    }

    @Override
    public void disconnect(PeerState peer, Failure failure) {
        near.disconnect(peer, failure);
        far.disconnect(peer, failure);
    }

    @Override
    public List<Integer> wakeDescriptors() {
        return Stream.concat(near.wakeDescriptors().stream(), far.wakeDescriptors().stream())
                .toList();
    }

    @Override
    public long prepareToSleep() {
        return Math.min(near.prepareToSleep(), far.prepareToSleep());
    }

    @Override
    public RemoteRegion termsFor(Region region, Set<RemoteAccess> access, byte traits) {
        return far.termsFor(region, access, traits);
    }

    @Override
    public void report(Statistics.Builder statistics) {
        far.report(statistics);
    }

    @Override
    public boolean needsExitDrain() {
        return far.needsExitDrain();
    }

    @Override
    public List<Address> owedPeers() {
        return far.owedPeers();
    }

    @Override
    public void withdraw(Region region) {
        near.withdraw(region);
        far.withdraw(region);
    }

    @Override
    public void close() {
        near.close();
        far.close();
    }
}
