package io.jfabric.core.endpoint;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.core.Incidents;
import io.jfabric.core.TransportHost;
import io.jfabric.core.credit.CreditBudget;
import io.jfabric.core.matching.Matcher;
import io.jfabric.core.operation.CompletionWriter;
import io.jfabric.core.operation.DefaultPeerState;
import io.jfabric.core.operation.PeerTable;
import io.jfabric.core.region.ShareTable;
import io.jfabric.os.Log;
import io.jfabric.spi.Failure;
import java.lang.System.Logger.Level;

/**
 * Bounds the messages that senders leave behind. Each new sender has some credit from the start, so at the bound a
 * newcomer must wait for the program to receive some. If the program instead waits for something else, which only a
 * newcomer may bring, the oldest of them are dropped, and their loss is reported.
 */
final class Admission {
    private static final Log LOG = new Log("io.jfabric");

    /** For so long without receiving any, a program is taken not to want them. */
    private static final long PATIENCE_NANOS = 1_000_000_000;

    private final PeerTable peers;
    private final CreditBudget budget;
    private final Matcher matcher;
    private final CompletionWriter writer;
    private final ShareTable shares;
    private final boolean discards;

    /** The count of received leftovers when newcomers were last made to wait, and since when it has been that. */
    private long received = -1;

    private long since;
    private long peeks;
    private long drops;

    Admission(
            PeerTable peers,
            CreditBudget budget,
            Matcher matcher,
            CompletionWriter writer,
            ShareTable shares,
            boolean discards) {
        this.peers = peers;
        this.budget = budget;
        this.matcher = matcher;
        this.writer = writer;
        this.shares = shares;
        this.discards = discards;
    }

    /** See {@link TransportHost#admits}. */
    boolean admits(Address sender) {
        DefaultPeerState known = peers.find(sender);
        if (!budget.isOverdrawn()
                || (known != null && (known.hasOperations() || known.contacts > 0 || known.departure != null))) {
            return true;
        }
        Incidents.capReached("unexpected bytes");
        if (discards || isStuck()) {
            makeRoom();
        }
        return !budget.isOverdrawn();
    }

    private boolean isStuck() {
        long now = System.nanoTime();
        if (received != budget.leftoversReleased()) {
            received = budget.leftoversReleased();
            since = now;
            peeks = matcher.vainPeeks();
        }
        return now - since > PATIENCE_NANOS
                && (matcher.postedCount() > 0 || matcher.vainPeeks() != peeks || !shares.isEmpty());
    }

    /** See {@link TransportHost#makeRoom}. */
    void makeRoom() {
        while (budget.isOverdrawn() && budget.anyDeparted(this::tryDrop)) {}
        received = budget.leftoversReleased(); // which was not the program's doing
    }

    private boolean tryDrop(DefaultPeerState sender) {
        if (sender.contacts > 0 || !matcher.discardFrom(sender)) {
            return false;
        }
        if (!discards) {
            Failure loss = new Failure(
                    Errno.ENOMEM,
                    "dropped the messages that " + sender
                            + " had left, to make room for new senders: no receive has taken them, and "
                            + "FI_UNEXPECTED_BYTES is " + budget.cap());
            writer.departure(sender, loss);
            if (Long.bitCount(++drops) == 1) {
                LOG.log(Level.WARNING, loss.message() + " (" + drops + " senders so far)");
            }
        }
        return true;
    }
}
