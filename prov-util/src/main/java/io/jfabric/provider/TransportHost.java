package io.jfabric.provider;

import io.jfabric.provider.access.ServedAccess;
import io.jfabric.provider.atomic.AtomicVector;
import io.jfabric.provider.credit.CreditBudget;
import io.jfabric.provider.matching.Matcher;
import io.jfabric.provider.operation.OperationPool;
import io.jfabric.provider.operation.PeerTable;
import io.jfabric.provider.region.ShareTable;

/**
 * What an endpoint gives its transports. Several transports may share one host, and so one matcher.
 *
 * @param operation pool where operations end
 * @param directory the peers
 * @param matcher where messages go
 * @param budget from which senders get their credit
 * @param shares the regions that peers may access
 * @param vector what runs their atomics
 * @param wake makes the threads that wait on the endpoint look again; any thread may run it
 */
public record TransportHost(
        OperationPool operations,
        PeerTable peerTable,
        Matcher matcher,
        CreditBudget budget,
        ShareTable shares,
        AtomicVector vector,
        Runnable wake) {
    /** Returns a new object with which to serve peers' accesses. */
    public ServedAccess newServedAccess() {
        return new ServedAccess(shares, operations, vector);
    }
}
