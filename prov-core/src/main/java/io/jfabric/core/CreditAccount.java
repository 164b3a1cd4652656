package io.jfabric.core;

import io.jfabric.spi.Setting;

/**
 * The receiver's record of one sender's eager credit, which keeps the store of unexpected messages under its cap
 * without ever stopping the reader. A sender may send a message's bytes unasked only while all that it has spent stays
 * within the limit that it has been granted.
 */
public interface CreditAccount {
    /** The cap on the store. */
    Setting<Long> CAP = Setting.size(
            "FI_UNEXPECTED_BYTES",
            32 << 20,
            0,
            1L << 36,
            "The bytes of unexpected messages that an endpoint stores, beyond 32 KiB for each sender.");

    /** The unit in which the store holds, and credit counts, the bytes of a message. */
    int BLOCK = 256;

    /** The longest message that may be sent on credit. */
    int EAGER_LIMIT = 16 << 10;

    /** The credit that every sender has before it hears from the receiver, and that no other sender can take. */
    int BASE = 2 * EAGER_LIMIT;

    /** Returns the credit that a message takes. An empty one takes some too, since it must be remembered. */
    static int cost(int byteCount) {
        return byteCount <= BLOCK ? BLOCK : (byteCount + BLOCK - 1) & -BLOCK;
    }

    /** Tells whether the sender had the credit for a message. One that had not has broken the protocol. */
    boolean covers(int cost);

    /** Records a message that would have come on credit, had there been enough. */
    void missed(int cost);

    /** Records bytes that came on credit, and that the transport keeps itself. */
    void stored(int cost);

    /** Records that such bytes have been given up. */
    void released(int cost);

    /** Returns the cost of the sender's messages that are stored. */
    long held();

    /** Returns all that the sender has spent. */
    long spent();

    /** Returns the value of {@link #CAP}. */
    long cap();

    /** Gives the unspent credit back. Stored messages stay charged until they are released. */
    void close();
}
