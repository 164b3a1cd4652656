package io.jfabric.shm;

import io.jfabric.Address;
import io.jfabric.core.EndpointTransport;
import io.jfabric.core.MessageSource;
import io.jfabric.core.PeerState;
import io.jfabric.core.Region;
import io.jfabric.core.Route;
import io.jfabric.core.TransportHost;
import io.jfabric.os.SocketLoop;
import io.jfabric.shm.receive.Newcomers;
import io.jfabric.shm.receive.PollSet;
import io.jfabric.shm.receive.Receiver;
import io.jfabric.shm.region.RegionTable;
import io.jfabric.shm.send.Sender;
import io.jfabric.shm.socket.Incoming;
import io.jfabric.shm.socket.Outgoing;
import io.jfabric.shm.socket.Port;
import io.jfabric.shm.socket.ShmSettings;
import io.jfabric.spi.Failure;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The shm side of one endpoint: its port, its sender and its receiver. */
public final class ShmTransport implements EndpointTransport {
    /** The longest sleep while a peer cannot be relied on to end it. */
    private static final long NAP_NANOS = 10_000_000;

    private final Address address;
    private final Port port;
    private final Sender sender;
    private final PollSet pollSet;
    private final Receiver receiver;
    private final Newcomers newcomers;

    ShmTransport(
            TransportHost host,
            Address address,
            Consumer<Address> addressCheck,
            ShmSettings settings,
            SocketLoop socketLoop,
            RegionTable regions) {
        this.address = address;
        port = new Port(socketLoop, address, addressCheck, settings, regions, host);
        sender = new Sender(port, host, regions, settings.stream());
        pollSet = new PollSet(port.doorbell());
        receiver = new Receiver(host, pollSet, settings, sender::awaitsReceiver);
        newcomers = new Newcomers(host, port, receiver);
    }

    @Override
    public Address address() {
        return address;
    }

    @Override
    public Route routeTo(PeerState peer) {
        return sender.routeTo(peer);
    }

    @Override
    public int progress() {
        int work = port.hasEvents() ? runEvents() : 0;
        work += newcomers.hasAny() ? newcomers.progress() : 0;
        return work + sender.progress() + pollSet.poll();
    }

    @Override
    public @Nullable MessageSource nextSource() {
        return pollSet.nextSource();
    }

    @Override
    public boolean needsProgress() {
        return port.hasEvents() || sender.isBusy() || pollSet.needsPoll() || newcomers.hasAny();
    }

    @Override
    public List<Integer> wakeDescriptors() {
        return List.of(port.wakeDescriptor());
    }

    @Override
    public long prepareToSleep() {
        if (pollSet.canGoOn()) {
            return 0;
        }
        boolean senderWakes = sender.prepareToSleep();
        return pollSet.prepareToSleep() && senderWakes && !newcomers.hasAny() ? Long.MAX_VALUE : NAP_NANOS;
    }

    private int runEvents() {
        int count = 0;
        for (Port.Event event; (event = port.pollEvent()) != null; count++) {
            switch (event) {
                case Port.Arrived(Incoming connection) -> newcomers.arrived(connection);
                case Port.Ended(Incoming connection) -> receiver.ended(connection);
                case Port.Ended(Outgoing connection) -> sender.ended(connection);
            }
        }
        return count;
    }

    @Override
    public void drain(PeerState peer) {
        port.catchUp();
        runEvents();
        newcomers.admit(peer.address());
        receiver.drain(peer);
    }

    @Override
    public void disconnect(PeerState peer, Failure failure) {
        drain(peer);
        receiver.disconnect(peer, failure);
    }

    /** Tells whether an endpoint can be reached this way. */
    public boolean reaches(Address peer) {
        return port.reaches(peer);
    }

    @Override
    public void withdraw(Region region) {
        sender.withdrawBuffers();
    }

    @Override
    public void close() {
        port.stopListening();
        sender.withdrawBuffers();
        receiver.close();
        port.close();
    }
}
