package io.jfabric.provider.transport;

import io.jfabric.provider.access.ServedAccess;
import io.jfabric.provider.atomic.AtomicVector;
import io.jfabric.provider.credit.CreditBudget;
import io.jfabric.provider.matching.Inbox;
import io.jfabric.provider.operation.Directory;
import io.jfabric.provider.operation.Ledger;
import io.jfabric.provider.region.ShareTable;

/**
 * What an endpoint gives its transports. Several transports may share one host, and so one matcher.
 *
 * @param ledger where operations end
 * @param directory the remotes
 * @param inbox where messages go
 * @param budget from which senders get their credit
 * @param shares the regions that peers may access
 * @param vector what runs their atomics
 * @param wake makes the threads that wait on the endpoint look again; any thread may run it
 */
public record TransportHost(
        Ledger ledger,
        Directory directory,
        Inbox inbox,
        CreditBudget budget,
        ShareTable shares,
        AtomicVector vector,
        Runnable wake) {
    /** Returns a new object with which to serve peers' accesses. */
    public ServedAccess newServedAccess() {
        return new ServedAccess(shares, ledger, vector);
    }
}
