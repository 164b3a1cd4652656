package io.jfabric.shm.send;

import io.jfabric.Address;
import io.jfabric.core.EndpointTransport;
import io.jfabric.core.PeerState;
import io.jfabric.core.Route;
import io.jfabric.core.TransportHost;
import io.jfabric.os.SeparateCall;
import io.jfabric.shm.region.RegionTable;
import io.jfabric.shm.socket.Outgoing;
import io.jfabric.shm.socket.Port;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The routes of one endpoint. Progress visits only those that have work. */
public final class Sender {
    private final Port port;
    private final TransportHost host;
    private final RegionTable regions;
    private final boolean mayStream;
    private final WideRings wideRings = new WideRings();
    private final Map<Outgoing, ShmRoute> routes = new HashMap<>();

    /** The routes that have work. Each dial makes room for its route, so that listing one needs no memory. */
    private ShmRoute[] busy = {};

    private int busyCount;
    private final SeparateCall visitBusy = new SeparateCall(this::visitBusy);

    /** Makes a sender without routes. */
    public Sender(Port port, TransportHost host, RegionTable regions, boolean mayStream) {
        this.port = port;
        this.mayStream = mayStream;
        this.host = host;
        this.regions = regions;
    }

    /** Returns a new route. */
    public Route routeTo(PeerState peer) {
        return new ShmRoute(this, host, peer);
    }

    /** Tells whether a route has work. */
    public boolean isBusy() {
        return busyCount != 0;
    }

    /** Tells whether a route has work, and no answer that may have ended it. */
    public boolean awaitsReceiver() {
        for (int i = 0; i < busyCount; i++) {
            if (busy[i].isBusy() && !busy[i].hasReplies()) {
                return true;
            }
        }
        return false;
    }

    /** Moves the queued sends forward. */
    public int progress() {
        return busyCount == 0 ? 0 : visitBusy.call();
    }

    private int visitBusy() {
        int work = 0;
        for (int i = busyCount - 1; i >= 0; i--) {
            ShmRoute route = busy[i];
            work += route.progress();
            if (!route.isBusy()) {
                route.listed = false;
                busy[i] = busy[--busyCount];
            }
        }
        return work;
    }

    /** Asks the receivers that are waited for to give a wake-up, and tells whether that can be relied on. */
    public boolean prepareToSleep() {
        boolean reliable = true;
        for (int i = 0; i < busyCount; i++) {
            reliable &= busy[i].askForWakeUp();
        }
        return reliable;
    }

    /** Ends the link of a connection that has ended, unless that has been done. */
    public void ended(Outgoing connection) {
        ShmRoute route = routes.get(connection);
        if (route != null) {
            route.linkEnded();
        }
    }

    /** See {@link EndpointTransport#withdraw}. */
    public void withdrawBuffers() {
        Arrays.stream(busy, 0, busyCount).forEach(ShmRoute::withdrawBuffers);
    }

    @Nullable
    OutboundLink dial(ShmRoute route, Address peer) {
        if (busy.length <= busyCount + routes.size()) {
            busy = Arrays.copyOf(busy, 2 * (busyCount + routes.size()) + 1);
        }
        Outgoing connection = port.dial(peer);
        if (connection == null) {
            return null;
        }
        try {
            OutboundLink link = new OutboundLink(connection, route, host, regions, wideRings, mayStream);
            routes.put(connection, route);
            return link;
        } catch (OutOfMemoryError e) {
            routes.remove(connection);
            connection.close();
            throw e;
        }
    }

    /** See {@link Port#mayHaveOwner}. */
    boolean mayHaveOwner(Address peer, OutboundLink ended) {
        return port.mayHaveOwner(peer, ended.connection);
    }

    void hangUp(OutboundLink link) {
        routes.remove(link.connection);
        link.connection.close();
    }

    void list(ShmRoute route) {
        if (!route.listed) {
            route.listed = true;
            busy[busyCount++] = route;
        }
    }
}
