package io.jfabric.shm.receive;

import io.jfabric.core.PeerState;
import io.jfabric.core.TransportHost;
import io.jfabric.hmem.IpcCache;
import io.jfabric.os.CallScratch;
import io.jfabric.shm.socket.Incoming;
import io.jfabric.shm.socket.ShmSettings;
import io.jfabric.spi.Failure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The inbound links of one endpoint. */
public final class Receiver implements AutoCloseable {

    /** The most that one call of progress reads directly from one sender, so that the others get their turn. */
    public static final long STEP = 4 << 20;

    private static final int OPEN_DEVICE_ALLOCATIONS = 128;

    private final TransportHost host;
    private final ShmSettings settings;
    private final BooleanSupplier isSending;

    private final BounceBuffer bounce = new BounceBuffer();
    private final CallScratch scratch = new CallScratch();
    private final IpcCache deviceImports = new IpcCache(OPEN_DEVICE_ALLOCATIONS);
    private final PollSet pollSet;
    private final Map<Incoming, InboundLink> links = new HashMap<>();

    /** Oldest first. A sender has two only while the end of the first is on its way. */
    private final Map<PeerState, List<InboundLink>> linksBySender = new HashMap<>();

    /** Makes a receiver without links, which can ask whether its endpoint has sends under way. */
    public Receiver(TransportHost host, PollSet pollSet, ShmSettings settings, BooleanSupplier isSending) {
        this.isSending = isSending;
        this.host = host;

        this.settings = settings;
        this.pollSet = pollSet;
    }

    /** Starts to read a new link, after any older one from the same address. */
    public void arrived(Incoming connection) {
        SenderMemory memory =
                new SenderMemory(connection, new Puller(connection, scratch, bounce, settings.pull()), deviceImports);
        InboundLink link = new InboundLink(connection, host, pollSet, memory, settings.stream(), isSending);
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
            link.stop();
            end(link, failure);
        }
    }

    private void end(InboundLink link, @Nullable Failure cause) {
        links.remove(link.connection);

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
        links.values().forEach(InboundLink::stop);
        deviceImports.close();
        bounce.close();
        scratch.close();
    }
}
