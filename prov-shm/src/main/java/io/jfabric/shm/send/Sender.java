package io.jfabric.shm.send;

import io.jfabric.os.Membarrier;
import io.jfabric.provider.Failure;
import io.jfabric.provider.Route;
import io.jfabric.provider.Transport;
import io.jfabric.provider.access.DirectAccess;
import io.jfabric.provider.operation.OperationPool;
import io.jfabric.provider.operation.PeerState;
import io.jfabric.shm.layout.Link;
import io.jfabric.shm.region.RegionTable;
import io.jfabric.shm.socket.Outgoing;
import io.jfabric.shm.socket.Port;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The routes of one endpoint. Progress visits only those that have work. */
public final class Sender {
    private final Port port;
    private final OperationPool operations;
    private final RegionTable regions;
    private final BiConsumer<PeerState, Failure> onLost;
    private final Map<Outgoing, ShmRoute> routes = new HashMap<>();
    private final DirectAccess runner = new DirectAccess();
    private ShmRoute[] busy = {};
    private int busyCount;
    private boolean canFence = true;

    /** Makes a sender, which tells {@code onLost} of a peer that has gone while receives were directed at it. */
    public Sender(Port port, OperationPool operations, RegionTable regions, BiConsumer<PeerState, Failure> onLost) {
        this.port = port;
        this.operations = operations;
        this.regions = regions;
        this.onLost = onLost;
    }

    /** Returns a new route. */
    public Route routeTo(PeerState remote) {
        return new ShmRoute(this, operations, remote);
    }

    /** Moves the queued sends forward. */
    public int progress() {
        return busyCount == 0 ? 0 : visitBusy();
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
        boolean asked = false;
        for (int i = 0; i < busyCount; i++) {
            Link link = busy[i].link();
            if (link != null && link.receiverWakes()) {
                asked |= link.askForWakeUp();
            } else {
                reliable &= !busy[i].isBusy();
            }
        }
        canFence = canFence && (!asked || Membarrier.fenceAll());
        return reliable && canFence;
    }

    /** Ends the link of a connection that has ended, unless that has been done. */
    public void ended(Outgoing connection) {
        ShmRoute route = routes.get(connection);
        if (route != null) {
            route.linkEnded();
        }
    }

    /** See {@link Transport#withdraw}. */
    public void withdrawBuffers() {
        Arrays.stream(busy, 0, busyCount).forEach(ShmRoute::withdrawBuffers);
    }

    @Nullable
    OutboundLink dial(ShmRoute route, PeerState remote) {
        Outgoing connection = port.dial(remote.address());
        if (connection == null) {
            return null;
        }
        routes.put(connection, route);
        return new OutboundLink(connection, route, operations, regions, runner);
    }

    void hangUp(OutboundLink link) {
        routes.remove(link.connection);
        link.connection.close();
    }

    void list(ShmRoute route) {
        if (!route.listed) {
            route.listed = true;
            if (busyCount == busy.length) {
                busy = Arrays.copyOf(busy, 2 * busyCount + 1);
            }
            busy[busyCount++] = route;
        }
    }

    void lost(PeerState remote, Failure failure) {
        onLost.accept(remote, failure);
    }
}
