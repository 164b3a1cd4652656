package io.jfabric.core.credit;

import io.jfabric.core.CreditAccount;
import io.jfabric.core.Incidents;
import io.jfabric.core.Inlet;
import io.jfabric.core.operation.DefaultPeerState;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The receiver's record of one sender's credit. All figures but {@code held} count from the start, and only rise.
 *
 * <p>What the sender can make the store hold is its <em>exposure</em>: {@code held + limit - spent}. The part of that
 * above {@link #BASE} is charged to the budget.
 */
public final class DefaultCreditAccount implements CreditAccount {
    /** Whose account this is. */
    public final DefaultPeerState sender;

    /** The short path that charges this account, once it has been made. */
    public @Nullable Inlet inlet;

    private final CreditBudget budget;
    private final LongConsumer grant;
    private long limit = BASE;
    private long spent;
    private long held;
    private long missed;
    private long charged;
    private long reviewAt;
    private boolean closed;

    /** Opens an account, which tells the sender each new limit through {@code grant}. */
    public DefaultCreditAccount(DefaultPeerState sender, CreditBudget budget, LongConsumer grant) {
        this.sender = sender;
        this.budget = budget;
        this.grant = grant;
        budget.accounts++;
    }

    @Override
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

    @Override
    public void missed(int cost) {
        missed += cost;
        review();
    }

    @Override
    public long held() {
        return held;
    }

    @Override
    public void stored(int cost) {
        held += cost;
        passed(cost);
    }

    @Override
    public void released(int cost) {
        held -= cost;
        if (closed) {
            budget.leftoversReleased++;
            if (held == 0) {
                budget.departed.remove(this);
            }
        }
        review();
    }

    @Override
    public void close() {
        closed = true;
        budget.accounts--;
        review();

        if (held > 0) {
            budget.departed.add(this);
        }
    }

    private void review() {
        budget.available += charged;
        if (closed) {
            charged = held == 0 ? 0 : held + CreditBudget.SENDER_BYTES;
        } else {
            // Credit grows with use, so that idle senders tie up none of the budget.
            long target = Math.max(BASE, Math.min(spent + missed, budget.share()));
            long affordable = BASE + Math.max(0, budget.available) - held;
            if (affordable < target && held > 0) {
                Incidents.capReached("unexpected bytes");
            }
            long raised = spent + Math.min(target, affordable);
            if (raised > limit) {
                limit = raised;
                grant.accept(limit);
            }
            reviewAt = limit - target / 2;
            charged = Math.max(0, held + limit - spent - BASE);
        }
        budget.available -= charged;
    }

    @Override
    public long spent() {
        return spent;
    }

    @Override
    public long cap() {
        return budget.cap();
    }
}
