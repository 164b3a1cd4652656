package io.jfabric.net.packet;

/** The bits of a handshake's feature words. C copies the second word, and never looks at it. */
public final class Features {
    public static final long RDMA_READ = 1;
    public static final long DELIVERY_COMPLETE = 1 << 1;

    /** A request that the raw address stay in every request, so that headers keep one length. */
    public static final long WANTS_CONSTANT_HEADERS = 1 << 2;

    public static final long WANTS_CONNECTION_ID = 1 << 3;
    public static final long RDMA_WRITE = 1 << 5;
    public static final long READ_NACK = 1 << 6;

    /** The peer's card takes writes with data without a posted receive, and only from cards that do the same. */
    public static final long UNSOLICITED_WRITES = 1 << 8;

    /** The version in the handshake of the first generation of cards, which reads only from its own kind. */
    public static final int FIRST_GENERATION = 0xefa0;

    /** The upper half of the second word, if that word is jfabric's. */
    public static final long SIGNATURE = 0x6a666162L << 32;

    /** In the second word: the peer keeps to eager credit, and grants it. */
    public static final long CREDIT = 1;

    /** In the second word: the peer sends and takes refusals. */
    public static final long REFUSALS = 1 << 1;

    /** In the second word: the peer takes the cancellation of a long message. */
    public static final long CANCELS = 1 << 2;

    private Features() {}

    /** Tells whether a second word has an extension. */
    public static boolean hasExtension(long word, long extension) {
        return (word & -1L << 32) == SIGNATURE && (word & extension) != 0;
    }
}
