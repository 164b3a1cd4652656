package io.jfabric.provider.credit;

import io.jfabric.spi.Setting;

/** The bytes that the senders to one endpoint may have, together, in its store or on their way there. */
public final class CreditBudget {
    /** The cap on the store. */
    public static final Setting<Long> CAP = Setting.size(
            "FI_UNEXPECTED_BYTES",
            32 << 20,
            0,
            1L << 36,
            "The bytes of unexpected messages that an endpoint stores, beyond 32 KiB for each sender.");

    /** The unit in which the store holds, and credit counts, the bytes of a message. */
    public static final int BLOCK = 256;

    /** The longest message that may be sent on credit. */
    public static final int EAGER_LIMIT = 16 << 10;

    /** The credit that every sender has before it hears from the receiver, and that no other sender can take. */
    public static final int BASE = 2 * EAGER_LIMIT;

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

    /** Returns the credit that a message takes. An empty one takes some too, since it must be remembered. */
    public static int cost(int byteCount) {
        return Math.max(BLOCK, (byteCount + BLOCK - 1) & -BLOCK);
    }

    /** Returns the most credit that one sender may hold unspent, which leaves half of the cap for stored messages. */
    long share() {
        return Math.min(STREAMING, cap / (2L * accounts));
    }
}
