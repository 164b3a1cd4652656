package io.jfabric.provider.credit;

import io.jfabric.provider.Incidents;
import java.util.function.LongConsumer;

/**
 * The receiver's record of one sender's credit. All figures but {@code held} count from the start, and only rise.
 *
 * <p>What the sender can make the store hold is its <em>exposure</em>: {@code held + limit - spent}. The part of that
 * above {@link CreditBudget#BASE} is charged to the budget.
 */
public final class CreditAccount {
    private final CreditBudget budget;
    private final LongConsumer grant;
    private long limit = CreditBudget.BASE;
    private long spent;
    private long held;
    private long missed;
    private long charged;
    private long reviewAt;
    private boolean closed;

    /** Opens an account, which tells the sender each new limit through {@code grant}. */
    public CreditAccount(CreditBudget budget, LongConsumer grant) {
        this.budget = budget;
        this.grant = grant;
        budget.accounts++;
    }

    /** Tells whether the sender had the credit for a message. One that had not has broken the protocol. */
    public boolean covers(int cost) {
        return spent + cost <= limit;
    }

    /** Records a message that went straight to a receive. */
    public void passed(int cost) {
        spent += cost;
        if (spent > reviewAt) {
            review();
        }
    }

    /** Records a message that would have come on credit, had there been enough. */
    public void missed(int cost) {
        missed += cost;
        review();
    }

    /** Returns the cost of the sender's messages that are in the store. */
    public long held() {
        return held;
    }

    /** Records a message that went to the store. */
    public void stored(int cost) {
        held += cost;
        passed(cost);
    }

    /** Records that a message has left the store. */
    public void released(int cost) {
        held -= cost;
        review();
    }

    /** Gives the unspent credit back to the budget. Stored messages stay charged until they are released. */
    public void close() {
        closed = true;
        budget.accounts--;
        review();
    }

    private void review() {
        budget.available += charged;
        if (closed) {
            charged = held;
        } else {
            // Credit grows with use, so that idle senders tie up none of the budget.
            long target = Math.max(CreditBudget.BASE, Math.min(spent + missed, budget.share()));
            long affordable = CreditBudget.BASE + Math.max(0, budget.available) - held;
            if (affordable < target && held > 0) {
                Incidents.capReached("unexpected bytes");
            }
            long raised = spent + Math.min(target, affordable);
            if (raised > limit) {
                limit = raised;
                grant.accept(limit);
            }
            reviewAt = limit - target / 2;
            charged = Math.max(0, held + limit - spent - CreditBudget.BASE);
        }
        budget.available -= charged;
    }

    /** Returns all that the sender has spent. */
    public long spent() {
        return spent;
    }
}
