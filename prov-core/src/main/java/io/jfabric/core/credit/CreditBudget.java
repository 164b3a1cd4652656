package io.jfabric.core.credit;

import io.jfabric.core.operation.DefaultPeerState;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Predicate;

/** The bytes that the senders to one endpoint may have, together, in its store or on their way there. */
public final class CreditBudget {
    /** Enough unspent credit to keep a transport's buffers full. */
    private static final long STREAMING = 1 << 20;

    /** How far senders that have gone may take the store past a cap that is smaller than this. */
    private static final long LEAST_OVERDRAFT = 1 << 20;

    /** What it takes to remember a sender that has gone and left messages. */
    static final long SENDER_BYTES = 1 << 10;

    /** The closed accounts that still hold messages, oldest first. */
    final Set<DefaultCreditAccount> departed = new LinkedHashSet<>();

    long leftoversReleased;
    private final long cap;

    long available;
    int accounts;

    /** Makes a budget of {@code cap} bytes. */
    public CreditBudget(long cap) {
        this.cap = cap;
        this.available = cap;
    }

    /** Returns the cap. */
    public long cap() {
        return cap;
    }

    /**
     * Tells whether senders that have gone have taken the store to twice its cap. Those that remain never take it past
     * the cap, but one of them may fill that and then go.
     */
    public boolean isOverdrawn() {
        return available < -Math.max(cap, LEAST_OVERDRAFT);
    }

    /** Returns a count of the messages of senders that have gone which have been received or dropped. */
    public long leftoversReleased() {
        return leftoversReleased;
    }

    /** Offers the senders that have gone and left messages, oldest first, until an action says that it has freed some. */
    public boolean anyDeparted(Predicate<DefaultPeerState> action) {
        for (DefaultCreditAccount account : departed) {
            if (action.test(account.sender)) {
                return true; // at once, since the set has changed
            }
        }
        return false;
    }

    /** Returns the most credit that one sender may hold unspent, which leaves half of the cap for stored messages. */
    long share() {
        return Math.min(STREAMING, cap / (2L * accounts));
    }
}
