package io.jfabric.core.endpoint;

import io.jfabric.Counted;
import io.jfabric.MemoryRegion;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.core.EndpointTransport;
import io.jfabric.core.Region;
import io.jfabric.core.completion.Guard;
import io.jfabric.core.region.ShareTable;
import java.util.Set;

/** Gives peers access to an endpoint's regions, and takes it back. */
final class Sharing {
    private final Guard guard;
    private final PostChecks checks;
    private final ShareTable shares;
    private final EndpointTransport transport;
    private final Region.Owner domain;

    /** Whether the endpoint counts its peers' accesses, and so must see them. */
    private final boolean counted;

    Sharing(Guard guard, PostChecks checks, ShareTable shares, EndpointTransport transport, EndpointSetup setup) {
        this.guard = guard;
        this.checks = checks;
        this.shares = shares;
        this.transport = transport;
        domain = setup.domain();
        counted = setup.counters().containsKey(Counted.REMOTE_READ)
                || setup.counters().containsKey(Counted.REMOTE_WRITE);
    }

    RemoteRegion share(MemoryRegion memory, Set<RemoteAccess> access) {
        guard.enter();
        try {
            checks.checkShare(memory, access);
            if (!(memory instanceof Region region) || !region.belongsTo(domain)) {
                throw new IllegalArgumentException("the region belongs to another domain");
            }
            RemoteRegion terms = shares.termsOf(region, access);
            if (terms == null) {
                terms = transport.termsFor(region, access, traitsOf(region));
                shares.add(region, terms);
            }
            return terms;
        } finally {
            guard.exit();
        }
    }

    private byte traitsOf(Region region) {
        return (byte) ((counted ? Region.COUNTED : region.isMappable() ? Region.MAPPABLE : 0)
                | (region.isDevice() ? Region.ON_DEVICE : 0));
    }

    void revoke(Region region) {
        guard.enter();
        try {
            shares.remove(region);
            if (!checks.isClosed()) {
                transport.withdraw(region);
            }
        } finally {
            guard.leave();
        }
    }

    /** Returns the length of the shared regions together.  */
    long byteCount() {
        return shares.byteCount();
    }
}
