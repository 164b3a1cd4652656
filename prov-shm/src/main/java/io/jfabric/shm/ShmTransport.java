package io.jfabric.shm;

import io.jfabric.Address;
import io.jfabric.os.SocketLoop;
import io.jfabric.provider.Failure;
import io.jfabric.provider.Region;
import io.jfabric.provider.Route;
import io.jfabric.provider.Transport;
import io.jfabric.provider.TransportHost;
import io.jfabric.provider.matching.Matcher;
import io.jfabric.provider.operation.PeerState;
import io.jfabric.shm.receive.Receiver;
import io.jfabric.shm.region.RegionTable;
import io.jfabric.shm.send.Sender;
import io.jfabric.shm.socket.Incoming;
import io.jfabric.shm.socket.Outgoing;
import io.jfabric.shm.socket.Port;
import io.jfabric.shm.socket.ShmSettings;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;

/** The shm side of one endpoint: its port, its sender and its receiver. */
public final class ShmTransport implements Transport {
    /** The longest sleep while a peer cannot be relied on to end it. */
    private static final long NAP_NANOS = 10_000_000;

    private final Address address;
    private final Matcher matcher;
    private final Port port;
    private final Sender sender;
    private final Receiver receiver;

    /** Outgoing connections that have ended. They wait while the incoming events are run from within the sender. */
    private final Queue<Outgoing> ended = new ArrayDeque<>();

    ShmTransport(
            TransportHost host,
            Address address,
            Consumer<Address> addressCheck,
            ShmSettings settings,
            SocketLoop socketLoop,
            RegionTable regions) {
        this.address = address;
        matcher = host.matcher();
        port = new Port(socketLoop, address, addressCheck, settings, regions, host);
        sender = new Sender(port, host.operations(), regions, this::lost);
        receiver = new Receiver(host, port.doorbell(), settings.pull());
    }

    @Override
    public Address address() {
        return address;
    }

    @Override
    public Route routeTo(PeerState remote) {
        return sender.routeTo(remote);
    }

    @Override
    public int progress() {
        int work = port.hasEvents() ? runEvents() : 0;
        return work + sender.progress() + receiver.progress();
    }

    @Override
    public long prepareToSleep() {
        boolean senderWakes = sender.prepareToSleep();
        return receiver.prepareToSleep() && senderWakes ? Long.MAX_VALUE : NAP_NANOS;
    }

    private int runEvents() {
        int count = runIncomingEvents();
        for (Outgoing connection; (connection = ended.poll()) != null; count++) {
            sender.ended(connection);
        }
        return count;
    }

    private int runIncomingEvents() {
        int count = 0;
        for (Port.Event event; (event = port.pollEvent()) != null; count++) {
            switch (event) {
                case Port.Arrived(Incoming connection) -> receiver.arrived(connection);
                case Port.Ended(Incoming connection) -> receiver.ended(connection);
                case Port.Ended(Outgoing connection) -> ended.add(connection);
            }
        }
        return count;
    }

    /** Fails the receives directed at a peer that has gone, after giving them all that it sent before it went. */
    private void lost(PeerState remote, Failure failure) {
        drain(remote);
        matcher.failDirectedAt(remote, failure);
    }

    /** Takes in all that a peer has sent so far. */
    public void drain(PeerState remote) {
        port.catchUp();
        runIncomingEvents();
        port.remind();
        receiver.drain(remote);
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
        sender.withdrawBuffers();
        receiver.close();
        port.close();
    }
}
