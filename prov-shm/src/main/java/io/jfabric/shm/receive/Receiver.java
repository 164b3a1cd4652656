package io.jfabric.shm.receive;

import io.jfabric.hmem.IpcCache;
import io.jfabric.os.CallScratch;
import io.jfabric.provider.Failure;
import io.jfabric.provider.PeerState;
import io.jfabric.provider.TransportHost;
import io.jfabric.shm.region.RegionTable;
import io.jfabric.shm.socket.Incoming;
import io.jfabric.shm.socket.ShmSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The inbound links of one endpoint. */
public final class Receiver implements AutoCloseable {

    /** The most that one call of progress reads directly from one sender, so that the others get their turn. */
    public static final long STEP = 4 << 20;

    private static final int OPEN_DEVICE_ALLOCATIONS = 128;

    private final TransportHost host;
    private final ShmSettings settings;
    private final RegionTable regions;
    private final BounceBuffer bounce = new BounceBuffer();
    private final CallScratch scratch = new CallScratch();
    private final IpcCache deviceImports = new IpcCache(OPEN_DEVICE_ALLOCATIONS);
    private final PollSet pollSet;
    private final Map<Incoming, InboundLink> links = new HashMap<>();

    /** Oldest first. A sender has two only while the end of the first is on its way. */
    private final Map<PeerState, List<InboundLink>> linksBySender = new HashMap<>();

    /** The links that have been disconnected while their senders were copying into a region, and why. */
    private final Map<InboundLink, Failure> leaving = new HashMap<>();

    /** Makes a receiver without links. */
    public Receiver(TransportHost host, PollSet pollSet, RegionTable regions, ShmSettings settings) {
        this.host = host;
        this.regions = regions;
        this.settings = settings;
        this.pollSet = pollSet;
    }

    /** Starts to read a new link, after any older one from the same address. */
    public void arrived(Incoming connection) {
        SenderMemory memory =
                new SenderMemory(connection, new Puller(connection, scratch, bounce, settings.pull()), deviceImports);
        InboundLink link = new InboundLink(connection, host, pollSet, memory, regions, settings.stream());
        drain(link.sender);
        links.put(connection, link);
        linksBySender.computeIfAbsent(link.sender, _ -> new ArrayList<>(1)).add(link);
        pollSet.add(link);
    }

    /** Ends the link of a connection that has ended, if that is being read. */
    public void ended(Incoming connection) {
        InboundLink link = links.get(connection);
        if (link != null) {
            end(link, null);
        }
    }

    /** Ends a peer's links. */
    public void disconnect(PeerState peer, Failure failure) {
        for (InboundLink link : List.copyOf(linksBySender.getOrDefault(peer, List.of()))) {
            if (link.stop()) {
                end(link, failure);
            } else {
                leaving.put(link, failure);
            }
        }
    }

    /** Tells whether a link that has been disconnected has yet to end. */
    public boolean hasLeavingLinks() {
        return !leaving.isEmpty();
    }

    /** Ends those whose senders have finished copying, and returns a count of them. */
    public int endLeavingLinks() {
        int before = leaving.size();
        List.copyOf(leaving.keySet()).stream().filter(InboundLink::stop).forEach(link -> end(link, leaving.get(link)));
        return before - leaving.size();
    }

    private void end(InboundLink link, @Nullable Failure cause) {
        links.remove(link.connection);
        leaving.remove(link);
        linksBySender.computeIfPresent(link.sender, (_, all) -> all.remove(link) && all.isEmpty() ? null : all);
        pollSet.remove(link);
        link.end(cause);
        deviceImports.forget(link.connection.pid());
    }

    /** Reads all that a peer has published. */
    public void drain(PeerState peer) {
        linksBySender.getOrDefault(peer, List.of()).forEach(InboundLink::drain);
    }

    /** Tells the senders, sooner than their sockets will, that nothing more is read. */
    @Override
    public void close() {
        for (InboundLink link : links.values()) {
            link.close();
        }
        deviceImports.close();
        bounce.close();
        scratch.close();
    }
}
