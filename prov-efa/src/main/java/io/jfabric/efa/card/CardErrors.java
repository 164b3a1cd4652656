package io.jfabric.efa.card;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.spi.Failure;

/** What the {@code vendor_err} of a failed completion means. */
final class CardErrors {
    static final int BAD_QUEUE_PAIR = 9;
    static final int RECEIVER_NOT_READY = 10;

    private static final int FLUSHED = 1;
    private static final int BAD_LOCAL_KEY = 5;
    private static final int BAD_REMOTE_ADDRESS = 7;
    private static final int ABORTED = 8;

    private static final int BAD_REMOTE_LENGTH = 11;
    private static final int UNRESPONSIVE = 13;
    private static final int UNKNOWN_TO_PEER = 14;
    private static final int UNREACHABLE = 15;

    private CardErrors() {}

    /** Tells whether nothing more will get through. */
    static boolean isFatal(int error) {
        return error == FLUSHED
                || error == ABORTED
                || error == BAD_QUEUE_PAIR
                || error == UNRESPONSIVE
                || error == UNREACHABLE;
    }

    static Failure describe(int error, Address peer) {
        return switch (error) {
            case FLUSHED ->
                new Failure(Errno.EOTHER, "the card has stopped this endpoint's queue pair; see the kernel's log");
            case BAD_LOCAL_KEY ->
                new Failure(Errno.EFAULT, "the operation's buffer was closed while the card was using it");
            case BAD_REMOTE_ADDRESS ->
                new Failure(Errno.EACCES, peer + " has closed the region, or it does not cover the access");
            case ABORTED, BAD_QUEUE_PAIR -> new Failure(Errno.ECONNRESET, peer + " has closed its endpoint or died");
            case BAD_REMOTE_LENGTH ->
                new Failure(
                        Errno.EPROTO, peer + " takes shorter packets; use one instance type, and no FI_EFA_MTU_SIZE");
            case UNRESPONSIVE -> new Failure(Errno.ECONNRESET, "the host of " + peer + " has stopped answering");
            case UNKNOWN_TO_PEER ->
                new Failure(Errno.EREMOTEIO, peer + " has removed this endpoint from its address vector");
            case UNREACHABLE ->
                new Failure(
                        Errno.ECONNREFUSED,
                        "the host of " + peer
                                + " has never answered; both need one subnet, and a security group that allows all traffic within itself");
            default ->
                new Failure(Errno.EOTHER, "the card has failed a request to " + peer + " with vendor error " + error);
        };
    }
}
