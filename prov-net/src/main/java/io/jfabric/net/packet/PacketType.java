package io.jfabric.net.packet;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The types of packet, with their numbers. {@code DC} marks a delivery-complete form. */
public enum PacketType {
    /** Clear to send: the receiver grants a window. */
    CTS(3),
    /** Bytes within a window. */
    CTS_DATA(4),
    /** The first bytes of a read. */
    READ_RESPONSE(5),
    /** The receiver has read the sender's buffers, or in a {@link #READ_NACK} will not. */
    END_OF_READ(7),
    ATOMIC_RESPONSE(8),
    /** The answer to a peer's first packet. */
    HANDSHAKE(9),
    RECEIPT(10),
    READ_NACK(11),
    /** jfabric's own: the total of eager credit that the peer may spend. */
    CREDIT(62),
    /** jfabric's own: its sender will answer nothing more. */
    CUT_OFF(61),
    /** jfabric's own: the transfer that the packet's receiver knows by the send id has failed. */
    REFUSAL(63),
    EAGER(64, Kind.MESSAGE, false),
    EAGER_TAGGED(65, Kind.TAGGED, false),
    /** One of the segments of a message that are all sent at once. */
    MEDIUM(66, Kind.MESSAGE, false),
    MEDIUM_TAGGED(67, Kind.TAGGED, false),
    LONG_CTS(68, Kind.MESSAGE, false),
    LONG_CTS_TAGGED(69, Kind.TAGGED, false),
    /** With no ranges, it only asks for a handshake or shows that the peer is there. */
    EAGER_WRITE(70, Kind.RMA, false),
    LONG_CTS_WRITE(71, Kind.RMA, false),
    SHORT_READ(72, Kind.RMA, false),
    LONG_CTS_READ(73, Kind.RMA, false),
    WRITE_ATOMIC(74, Kind.ATOMIC, false),
    FETCH_ATOMIC(75, Kind.ATOMIC, false),
    COMPARE_ATOMIC(76, Kind.ATOMIC, false),
    LONG_READ(128, Kind.MESSAGE, false),
    LONG_READ_TAGGED(129, Kind.TAGGED, false),
    LONG_READ_WRITE(130, Kind.RMA, false),
    DC_EAGER(133, Kind.MESSAGE, true),
    DC_EAGER_TAGGED(134, Kind.TAGGED, true),
    DC_MEDIUM(135, Kind.MESSAGE, true),
    DC_MEDIUM_TAGGED(136, Kind.TAGGED, true),
    DC_LONG_CTS(137, Kind.MESSAGE, true),
    DC_LONG_CTS_TAGGED(138, Kind.TAGGED, true),
    DC_EAGER_WRITE(139, Kind.RMA, true),
    DC_LONG_CTS_WRITE(140, Kind.RMA, true),
    DC_WRITE_ATOMIC(141, Kind.ATOMIC, true),
    /** A segment of the first bytes of a message whose rest the receiver is to read. */
    RUNT_READ(145, Kind.MESSAGE, false),
    RUNT_READ_TAGGED(146, Kind.TAGGED, false),
    /** jfabric's own: the send of the long message whose id is its tag has been cancelled. */
    CANCEL(250, Kind.TAGGED, false);

    /** The flags that say what a request is. */
    private static final class Kind {
        static final int MESSAGE = 1 << 2;
        static final int TAGGED = MESSAGE | 1 << 3;
        static final int RMA = 1 << 4;
        static final int ATOMIC = 1 << 5;
    }

    private static final @Nullable PacketType[] BY_NUMBER = new PacketType[256];

    static {
        Stream.of(values()).forEach(type -> BY_NUMBER[type.number] = type);
    }

    /** Whether the peer answers with a {@link #RECEIPT}. */
    public final boolean wantsReceipt;

    /** The first byte of the packet. */
    public final int number;

    final int flags;

    PacketType(int number) {
        this(number, 0, false);
    }

    PacketType(int number, int flags, boolean wantsReceipt) {
        this.number = number;

        this.flags = flags;
        this.wantsReceipt = wantsReceipt;
    }

    /** Returns the type with a number from 0 to 255, or throws {@link MalformedPacket}. */
    public static PacketType of(int number) {
        PacketType type = BY_NUMBER[number];
        if (type == null) {
            throw new MalformedPacket("there is no packet of type " + number);
        }
        return type;
    }

    /** Returns the tagged form of this untagged message on request, which always has the next number. */
    public PacketType tagged(boolean wanted) {
        return wanted ? of(number + 1) : this;
    }

    /** Tells whether this packet starts a transfer. */
    public boolean isRequest() {
        return flags != 0;
    }

    boolean isMessage() {
        return (flags & Kind.MESSAGE) != 0;
    }

    /** Tells whether this packet starts a tagged message. */
    public boolean isTagged() {
        return flags == Kind.TAGGED;
    }

    /** Tells whether this packet has a message id, in whose order it must be taken. */
    public boolean isOrdered() {
        return (flags & (Kind.MESSAGE | Kind.ATOMIC)) != 0;
    }
}
