package io.jfabric.provider.credit;

/** The bytes that the senders to one endpoint may have, together, in its store or on their way there. */
public final class CreditBudget {
    /** Enough unspent credit to keep a transport's buffers full. */
    private static final long STREAMING = 1 << 20;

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

    /** Returns the most credit that one sender may hold unspent, which leaves half of the cap for stored messages. */
    long share() {
        return Math.min(STREAMING, cap / (2L * accounts));
    }
}
