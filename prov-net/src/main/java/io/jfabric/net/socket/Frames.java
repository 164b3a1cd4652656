package io.jfabric.net.socket;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.core.Verdict;
import io.jfabric.os.ByteSocket;
import io.jfabric.spi.Failure;
import org.jspecify.annotations.Nullable;

/**
 * What follows the {@link Greeting}. A frame starts with 8 bytes, little-endian. Bytes 2 and 3 of each have the
 * number of packets that its sender has taken from this connection, modulo 65,536.
 *
 * <pre>
 * kind    byte 1      bytes 4-7   then
 * PACKET  CONFIRM     length      the packet
 * WRITE               length      address, key, the bytes
 * END     HAS_DATA    data                                 ends a WRITE; it may be ABORTED
 * READ                length      address, key
 * DATA                length      the bytes                for the oldest request that has no ACK
 * ACK     the status                                       for that request
 * TAKEN                                                    only brings that number up to date
 * WELCOME             session                              the first frame of the listener's endpoint
 *
 * GREETING            length      a message                of the listener's, within the greeting
 * REJECT  the reason                                       in place of one, and the last
 * </pre>
 *
 * <p>A confirmed packet, a write and a read each get one ACK, in order, on their own connection.
 */
final class Frames {
    static final int PACKET = 1;
    static final int WRITE = 2;
    static final int END = 3;
    static final int READ = 4;
    static final int DATA = 5;
    static final int ACK = 6;
    static final int TAKEN = 7;
    static final int WELCOME = 8;
    static final int REJECT = 9;
    static final int GREETING = 10;

    static final int CONFIRM = 1;
    static final int HAS_DATA = 1;

    // The statuses.
    static final int DONE = 0;
    static final int ABORTED = 2;
    static final int NO_KEY = 3;
    static final int DENIED = 4;
    static final int FAULT = 5;

    // The reasons of a REJECT.
    static final int TRY_AGAIN = 1;
    static final int STRANGER = 2;
    static final int OTHER_RELEASE = 3;

    /** The most by which the number of packets taken rises from one frame to the next. */
    static final int MAX_TAKEN = 0xffff;

    static final int HEADER = Long.BYTES;
    static final int LONG_HEADER = 3 * Long.BYTES;

    static final Failure LOCAL_FAULT = new Failure(
            Errno.EFAULT,
            "the operation's buffer has been closed, is confined to another thread, or is a mapped file that has shrunk");

    private Frames() {}

    static long header(int kind, int flags, int length) {
        return kind | (long) flags << 8 | (long) length << 32;
    }

    static int kind(long header) {
        return (int) header & 0xff;
    }

    static int flags(long header) {
        return (int) header >>> 8 & 0xff;
    }

    static long withTaken(long header, long packets) {
        return header | (packets & MAX_TAKEN) << 16;
    }

    /** Returns the number of packets taken, given what the frame before has said. */
    static long taken(long header, long before) {
        return before + (((header >>> 16) - before) & MAX_TAKEN);
    }

    static Failure unheard(Address peer) {
        return new Failure(Errno.ECONNREFUSED, peer + " hung up unheard: it has closed, or the connection has broken");
    }

    static Failure withTrouble(Failure failure, ByteSocket socket) {
        return socket.trouble()
                .map(why -> new Failure(failure.errno(), failure.message() + ": " + why))
                .orElse(failure);
    }

    static Failure rejection(Address peer, int reason) {
        return switch (reason) {
            case STRANGER ->
                new Failure(
                        Errno.ECONNREFUSED,
                        peer
                                + " has refused the call: it has another secret or FI_EFA_AUTH_KEY, or its port has a new owner");
            case OTHER_RELEASE -> new Failure(Errno.EPROTO, peer + " runs another release of jfabric");
            default ->
                new Failure(
                        Errno.EPROTO,
                        "the answer of " + peer
                                + " is not genuine: it was altered on the way, or comes from another program or an earlier release of jfabric");
        };
    }

    static int length(long header) {
        return (int) (header >>> 32);
    }

    static @Nullable Failure failureOf(int status) {
        return switch (status) {
            case DONE -> null;
            case ABORTED -> LOCAL_FAULT;
            case NO_KEY -> Verdict.NO_KEY.failure();
            case DENIED -> Verdict.DENIED.failure();
            default -> Verdict.FAULT.failure();
        };
    }
}
