package io.jfabric.core;

/** A sender's side of a {@link CreditAccount}. */
public final class SenderCredit {
    private long spent;
    private long limit = CreditAccount.BASE;

    /** Starts with the credit that every sender has. */
    public SenderCredit() {}

    /** Tells whether a message may be sent unasked. */
    public boolean covers(int size) {
        return spent + CreditAccount.cost(size) <= limit;
    }

    /** Records such a message. */
    public void spend(int size) {
        spent += CreditAccount.cost(size);
    }

    /** Takes back what a message has cost that never left. */
    public void refund(int size) {
        spent -= CreditAccount.cost(size);
    }

    /** Takes a limit that the receiver has granted. */
    public void raise(long granted) {
        limit = Math.max(limit, granted);
    }
}
