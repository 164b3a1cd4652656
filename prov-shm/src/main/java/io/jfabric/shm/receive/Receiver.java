package io.jfabric.shm.receive;

import static java.util.Objects.requireNonNull;

import io.jfabric.hmem.IpcCache;
import io.jfabric.os.CallScratch;
import io.jfabric.provider.TransportHost;
import io.jfabric.provider.operation.PeerState;
import io.jfabric.shm.layout.Doorbell;
import io.jfabric.shm.socket.Incoming;
import java.util.LinkedHashMap;
import java.util.Map;

/** The inbound links of one endpoint. */
public final class Receiver implements AutoCloseable {
    /** The most that one call of progress reads directly from one sender, so that the others get their turn. */
    public static final long STEP = 4 << 20;

    private static final int OPEN_DEVICE_ALLOCATIONS = 128;

    private final TransportHost host;
    private final boolean mayPull;
    private final CallScratch scratch = new CallScratch();
    private final IpcCache deviceImports = new IpcCache(OPEN_DEVICE_ALLOCATIONS);
    private final PollSet pollSet;
    private final Map<Incoming, InboundLink> links = new LinkedHashMap<>();

    /** Makes a receiver without links. */
    public Receiver(TransportHost host, Doorbell doorbell, boolean mayPull) {
        this.host = host;
        this.mayPull = mayPull;
        pollSet = new PollSet(doorbell);
    }

    /** Reads a batch from each link that is not idle. */
    public int progress() {
        return pollSet.poll();
    }

    /** Asks the senders for a wake-up, and tells whether that can be relied on. */
    public boolean prepareToSleep() {
        return pollSet.prepareToSleep();
    }

    /** Starts to read a new link, after any older one from the same address. */
    public void arrived(Incoming connection) {
        SenderMemory memory = new SenderMemory(connection, new Puller(connection, scratch, mayPull), deviceImports);
        InboundLink link = new InboundLink(connection, host, pollSet, memory);
        drain(link.sender);
        links.put(connection, link);
        pollSet.add(link);
    }

    /** Ends the link of a connection that has ended. */
    public void ended(Incoming connection) {
        InboundLink link = requireNonNull(links.remove(connection));
        pollSet.remove(link);
        link.end();
        deviceImports.forget(connection.pid());
    }

    /** Reads all that a peer has published. */
    public void drain(PeerState remote) {
        for (InboundLink link : links.values()) {
            if (link.sender == remote) {
                link.drain();
            }
        }
    }

    /** Tells the senders, sooner than their sockets will, that nothing more is read. */
    @Override
    public void close() {
        links.values().forEach(link -> link.memory.setClosed());
        deviceImports.close();
        scratch.close();
    }
}
