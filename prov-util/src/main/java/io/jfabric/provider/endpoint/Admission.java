package io.jfabric.provider.endpoint;

import io.jfabric.Address;
import io.jfabric.os.Log;
import io.jfabric.provider.Incidents;
import io.jfabric.provider.TransportHost;
import io.jfabric.provider.credit.CreditBudget;
import io.jfabric.provider.matching.Matcher;
import io.jfabric.provider.operation.DefaultPeerState;
import io.jfabric.provider.operation.PeerTable;
import java.lang.System.Logger.Level;

/**
 * Keeps the cap on unexpected messages. Each sender has some credit from the start, so while those that have gone keep the
 * store over its cap, no new one is heard.
 */
final class Admission {
    private static final Log LOG = new Log("io.jfabric");

    private final PeerTable peers;
    private final CreditBudget budget;
    private final Matcher matcher;
    private final boolean discards;
    private boolean full;
    private long timesFull;

    Admission(PeerTable peers, CreditBudget budget, Matcher matcher, boolean discards) {
        this.peers = peers;
        this.budget = budget;
        this.matcher = matcher;
        this.discards = discards;
    }

    /** See {@link TransportHost#admits}. */
    boolean admits(Address sender) {
        DefaultPeerState known = peers.find(sender);
        if (known != null && (known.hasOperations() || known.contacts > 0 || known.departure != null)) {
            return true;
        }
        while (discards && budget.isOverdrawn() && discardOldest()) {}
        boolean wasFull = full;
        full = budget.isOverdrawn();
        if (full && !wasFull) {
            warn();
        }
        return !full;
    }

    private boolean discardOldest() {
        return budget.anyDeparted(sender -> sender.contacts == 0 && matcher.discardFrom(sender));
    }

    private void warn() {
        Incidents.capReached("unexpected bytes");
        if (Long.bitCount(++timesFull) == 1) {
            LOG.log(
                    Level.WARNING,
                    "new senders must wait, since messages of senders that have gone fill the " + budget.cap()
                            + " bytes of FI_UNEXPECTED_BYTES; receive them, or set the option DISCARD_DEPARTED");
        }
    }
}
