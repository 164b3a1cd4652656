package io.jfabric.shm.layout;

import io.jfabric.core.Flags;

/**
 * The kinds of record on a link's rings.
 *
 * <pre>
 * kind        first          second     payload
 * EAGER       tag            data       the message
 * RENDEZVOUS  tag            data       see {@link RendezvousPayload}
 * CHUNK       id, time       position   bytes of that message; the time is the nanoseconds that copying them took, or 0
 * ABORT       id                                          the sender's buffer has failed, and no chunk follows
 * CANCEL      id                                          the send has been cancelled
 *
 * ACCESS      see {@link AccessRecord}
 * OFFER       the same                                    a long write, whose bytes go as those of a rendezvous do
 * CONTINUE    the answer                the next bytes of an access; with none, the initiator gives it up
 * WRITTEN     length         data                         a write with data has been made in a mapping
 *
 * DONE        id             verdict                      the receiver needs no more of the message
 * STREAM      id, length     start                        it asks for chunks of that length, up to the link's limit
 * </pre>
 *
 * <p>The last two are replies, and the others requests. The kind of a message has three flags above its type.
 */
public final class Records {
    public static final int EAGER = 1;
    public static final int RENDEZVOUS = 2;
    public static final int CHUNK = 3;
    public static final int ABORT = 4;
    public static final int DONE = 5;
    public static final int STREAM = 6;
    public static final int ACCESS = 7;
    public static final int OFFER = 8;
    public static final int CONTINUE = 9;
    public static final int WRITTEN = 10;

    public static final int CANCEL = 12;

    /** The flag of a rendezvous request or an offer whose sources are on a device. */
    public static final int ON_DEVICE = 0x80;

    /** The flag of an eager message whose sender waits until it has been read. */
    public static final int AWAITED = 0x80;

    /** The most bytes of an access in one record, if neither side is a device. */
    public static final int HOST_CHUNK = 32 << 10;

    /** The longest chunk of a stream between hosts. */
    public static final int LONGEST_CHUNK = 64 << 10;

    /** The length of a chunk to or from a device, where each copy has a high fixed cost. */
    public static final int DEVICE_CHUNK = 128 << 10;

    private static final int TYPE_MASK = 0x1f;
    private static final int TAGGED = 0x20;
    private static final int HAS_DATA = 0x40;

    private Records() {}

    /** Returns the kind of a message of some type, for the {@link Flags} of its send. */
    public static int messageKind(int type, long flags) {
        return type | ((flags & Flags.TAGGED) != 0 ? TAGGED : 0) | ((flags & Flags.REMOTE_DATA) != 0 ? HAS_DATA : 0);
    }

    /** Returns the type within a kind. */
    public static int type(int kind) {
        return kind & TYPE_MASK;
    }

    /** Returns the {@link Flags} of a message. */
    public static long messageFlags(int kind) {
        long family = (kind & TAGGED) != 0 ? Flags.TAGGED : Flags.MESSAGE;
        return (kind & HAS_DATA) != 0 ? family | Flags.REMOTE_DATA : family;
    }

    /** Returns a first argument that has a rendezvous id and a number. */
    public static long pair(int id, int number) {
        return Integer.toUnsignedLong(id) | (long) number << 32;
    }

    /** Returns the id in such an argument. */
    public static int id(long first) {
        return (int) first;
    }

    /** Returns the number in it. */
    public static int number(long first) {
        return (int) (first >>> 32);
    }
}
