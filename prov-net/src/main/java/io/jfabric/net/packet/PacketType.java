package io.jfabric.net.packet;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The types of packet, with their numbers. {@code DC} marks a delivery-complete form. */
public enum PacketType {
    CTS(3, new ReplyLayouts.Cts()),
    CTS_DATA(4, new ReplyLayouts.CtsData()),
    READ_RESPONSE(5, new ReplyLayouts.ReadResponse()),
    END_OF_READ(7, new ReplyLayouts.EndOfRead()),
    ATOMIC_RESPONSE(8, new ReplyLayouts.AtomicResponse()),
    HANDSHAKE(9, new ReplyLayouts.Handshake()),
    RECEIPT(10, new ReplyLayouts.Receipt()),
    READ_NACK(11, new ReplyLayouts.EndOfRead()),
    CREDIT(62, new ReplyLayouts.Credit()),
    /** jfabric's own: its sender will answer nothing more. */
    CUT_OFF(61, new ReplyLayouts.Refusal()),
    REFUSAL(63, new ReplyLayouts.Refusal()),
    EAGER(64, new RequestLayouts.EagerMessage(), Kind.MESSAGE, false),
    EAGER_TAGGED(65, new RequestLayouts.EagerMessage(), Kind.TAGGED, false),
    MEDIUM(66, new RequestLayouts.MediumMessage(), Kind.MESSAGE, false),
    MEDIUM_TAGGED(67, new RequestLayouts.MediumMessage(), Kind.TAGGED, false),
    LONG_CTS(68, new RequestLayouts.LongCtsMessage(), Kind.MESSAGE, false),
    LONG_CTS_TAGGED(69, new RequestLayouts.LongCtsMessage(), Kind.TAGGED, false),
    EAGER_WRITE(70, new RequestLayouts.EagerWrite(), Kind.RMA, false),
    LONG_CTS_WRITE(71, new RequestLayouts.LongCtsWrite(), Kind.RMA, false),
    SHORT_READ(72, new RequestLayouts.Read(), Kind.RMA, false),
    LONG_CTS_READ(73, new RequestLayouts.Read(), Kind.RMA, false),
    WRITE_ATOMIC(74, new RequestLayouts.Atomic(), Kind.ATOMIC, false),
    FETCH_ATOMIC(75, new RequestLayouts.Atomic(), Kind.ATOMIC, false),
    COMPARE_ATOMIC(76, new RequestLayouts.Atomic(), Kind.ATOMIC, false),
    LONG_READ(128, new RequestLayouts.LongReadMessage(), Kind.MESSAGE, false),
    LONG_READ_TAGGED(129, new RequestLayouts.LongReadMessage(), Kind.TAGGED, false),
    LONG_READ_WRITE(130, new RequestLayouts.LongReadWrite(), Kind.RMA, false),
    DC_EAGER(133, new RequestLayouts.EagerMessage(), Kind.MESSAGE, true),
    DC_EAGER_TAGGED(134, new RequestLayouts.EagerMessage(), Kind.TAGGED, true),
    DC_MEDIUM(135, new RequestLayouts.MediumMessage(), Kind.MESSAGE, true),
    DC_MEDIUM_TAGGED(136, new RequestLayouts.MediumMessage(), Kind.TAGGED, true),
    DC_LONG_CTS(137, new RequestLayouts.LongCtsMessage(), Kind.MESSAGE, true),
    DC_LONG_CTS_TAGGED(138, new RequestLayouts.LongCtsMessage(), Kind.TAGGED, true),
    DC_EAGER_WRITE(139, new RequestLayouts.EagerWrite(), Kind.RMA, true),
    DC_LONG_CTS_WRITE(140, new RequestLayouts.LongCtsWrite(), Kind.RMA, true),
    DC_WRITE_ATOMIC(141, new RequestLayouts.Atomic(), Kind.ATOMIC, true),
    RUNT_READ(145, new RequestLayouts.RuntReadMessage(), Kind.MESSAGE, false),
    RUNT_READ_TAGGED(146, new RequestLayouts.RuntReadMessage(), Kind.TAGGED, false),
    /** jfabric's own: the send of the long message whose id is its tag has been cancelled. */
    CANCEL(250, new RequestLayouts.EagerMessage(), Kind.TAGGED, false);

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

    @SuppressWarnings("ImmutableEnumChecker") // layouts have no state
    final Layout layout;

    PacketType(int number, Layout layout) {
        this(number, layout, 0, false);
    }

    PacketType(int number, Layout layout, int flags, boolean wantsReceipt) {
        this.number = number;
        this.layout = layout;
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

    /** Tells whether this packet starts a tagged message. */
    public boolean isTagged() {
        return flags == Kind.TAGGED;
    }

    /** Tells whether this packet has a message id, in whose order it must be taken. */
    public boolean isOrdered() {
        return (flags & (Kind.MESSAGE | Kind.ATOMIC)) != 0;
    }
}
