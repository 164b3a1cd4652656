package io.jfabric.shm.send;

import io.jfabric.core.Flags;
import io.jfabric.core.MappedRegion;
import io.jfabric.core.OneSided;
import io.jfabric.core.Operation;
import io.jfabric.core.Region;
import io.jfabric.core.TransportHost;
import io.jfabric.shm.layout.Records;
import io.jfabric.shm.ring.RingWriter;
import io.jfabric.shm.socket.MappedRegions;
import io.jfabric.spi.Failure;

/** Runs accesses in mappings of the receiver's regions, which it asks for on first use. */
final class DirectPath {
    /** What has become of an access. */
    enum Outcome {
        DONE,
        NOT_YET,
        /** It must go through the requests. */
        NOT_MAPPED
    }

    private final MappedRegions views;
    private final RequestWriter requests;
    private final Receipts receipts;
    private final ShmRoute route;
    private final TransportHost host;
    private final MappedRegion[] mappings = new MappedRegion[OneSided.MAX_RANGES];

    DirectPath(MappedRegions views, RequestWriter requests, ShmRoute route, TransportHost host) {
        this.views = views;
        this.requests = requests;
        this.receipts = requests.receipts;
        this.route = route;
        this.host = host;
    }

    @SuppressWarnings("ReferenceEquality") // it only saves a store
    Outcome tryRun(Operation access) {
        OneSided parts = access.oneSided();
        if (parts.countWith(Region.MAPPABLE) < parts.rangeCount()) {
            return Outcome.NOT_MAPPED;
        }
        for (int i = 0; i < parts.rangeCount(); i++) {
            MappedRegion mapping = views.viewOf(parts.region(i).key());
            if (mapping == null) {
                return views.isComing(parts.region(i).key()) ? Outcome.NOT_YET : Outcome.NOT_MAPPED;
            }
            if (mappings[i] != mapping) { // storing a reference can cost the collector's barrier a full fence
                mappings[i] = mapping;
            }
        }
        long notice = access.is(Flags.REMOTE_DATA) ? requests.claim(0) : 0;
        if (notice == RingWriter.FULL
                || receipts.hasAccesses()
                || (access.is(Flags.FENCE | Flags.DELIVERY) && requests.readerPosition() < requests.position())) {
            return Outcome.NOT_YET;
        }
        Failure failure = host.accessMapped(access, mappings);
        if (failure == null && access.is(Flags.REMOTE_DATA)) {
            requests.send(Records.WRITTEN, access.messageSize, access.data, notice, 0);
            receipts.endAtLevel(access, null);
        } else {
            route.end(access, failure);
        }
        return Outcome.DONE;
    }
}
