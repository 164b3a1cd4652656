package io.jfabric.provider.transport;

import io.jfabric.provider.credit.CreditBudget;
import io.jfabric.provider.matching.Inbox;
import io.jfabric.provider.operation.Directory;
import io.jfabric.provider.operation.Ledger;

/**
 * What an endpoint gives its transports. Several transports may share one host, and so one matcher.
 *
 * @param ledger where operations end
 * @param directory the remotes
 * @param inbox where messages go
 * @param budget from which senders get their credit
 */
public record TransportHost(Ledger ledger, Directory directory, Inbox inbox, CreditBudget budget) {}
