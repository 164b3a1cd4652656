package io.jfabric.net.packet;

import java.lang.foreign.MemorySegment;

/** The fields of a packet, of which its type uses some. Reused. */
public final class Header {
    /** The longest header of a message that carries bytes. */
    public static final int MAX_MESSAGE = 88;

    /** The longest header of a write or an atomic that carries bytes. */
    public static final int MAX_ACCESS = 168;

    /** The header of {@link PacketType#CTS_DATA}. */
    public static final int DATA = 32;

    /** The header of {@link PacketType#READ_RESPONSE}. */
    public static final int RESPONSE = 24;

    // The flags of requests.
    public static final int RAW_ADDRESS = 1;
    public static final int HAS_DATA = 1 << 1;
    public static final int AFTER_NACK = 1 << 13;

    /** jfabric's extension: the initiator wants to hear of a refusal. */
    public static final int REFUSABLE = 1 << 14;

    /** The flag of a {@link PacketType#CTS} for a read. */
    public static final int FOR_READ = 1 << 7;

    /** The flag of any packet that has its sender's connection id. */
    public static final int CONNECTION_ID = 1 << 15;

    /** The flag of a handshake that has its sender's host id. */
    static final int HOST_ID = 1;

    /** The flag of a handshake that has its card's version. */
    public static final int DEVICE_VERSION = 1 << 1;

    private static final int VERSION = 4;
    private static final int RAW_ADDRESS_LENGTH = 36;
    private static final int RAW_ADDRESS_USED = 24;

    /** The target of a write, read or atomic. */
    public final RangeList ranges = new RangeList();

    /** The sender's buffers, for the receiver to read. */
    public final RangeList sources = new RangeList();

    public PacketType type = PacketType.HANDSHAKE;
    public int flags;
    public int messageId;
    public int sendId;
    public int receiveId;
    public long tag;
    public long data;

    /** The length of the whole transfer, or in a reply that of the payload. */
    public long length;

    public long offset;
    public long runtLength;

    /** The bytes that may be sent; in a long request, the packets that the sender would like to send. */
    public long window;

    public int datatype;
    public int operator;
    public int verdict;
    public long features;
    public long extensions;
    public int deviceVersion;

    // The sender's raw address, of which a packet may have the last part alone.
    public long gidHigh;
    public long gidLow;
    public int queuePair;
    public int connectionId;

    // Where a packet that has been read has its payload.
    public MemorySegment payload = MemorySegment.NULL;
    public long payloadOffset;
    public int payloadLength;

    private final Codec codec = new Codec();

    /** Makes a header. */
    public Header() {}

    /** Starts a packet. The fields that its type uses must then be set. */
    public Header start(PacketType next, int firstFlags) {
        type = next;
        flags = next.flags | firstFlags;
        ranges.clear();
        sources.clear();
        return this;
    }

    /** Tells whether any of some flags is set. */
    public boolean has(int flag) {
        return (flags & flag) != 0;
    }

    /** Tells whether {@link #connectionId} was in the packet. */
    public boolean hasConnectionId() {
        return has(CONNECTION_ID) || (type.isRequest() && has(RAW_ADDRESS));
    }

    static int firstWord(PacketType type, int flags) {
        return type.number | VERSION << 8 | (type.flags | flags) << 16;
    }

    /** Writes this header, and returns its length. */
    public int write(MemorySegment packet, long at, int room) {
        codec.start(packet, at, room, true);
        codec.int32(firstWord(type, flags));
        Layouts.transcribe(codec, this);
        return (int) (codec.position() - at);
    }

    /** Reads a packet's header, or throws {@link MalformedPacket}. */
    public void read(MemorySegment packet, long at, int packetLength) {
        codec.start(packet, at, packetLength, false);
        int first = codec.int32(0);
        if ((first >>> 8 & 0xff) != VERSION) {
            throw new MalformedPacket("it has protocol version " + (first >>> 8 & 0xff));
        }
        start(PacketType.of(first & 0xff), 0).flags = first >>> 16;
        tag = 0;
        data = 0;
        offset = 0;
        extensions = 0;
        Layouts.transcribe(codec, this);
        payload = packet;
        payloadOffset = codec.position();
        payloadLength = (int) (at + packetLength - payloadOffset);
    }

    /** The optional headers, which follow a request's own. */
    void transcribeOptions(Codec wire) {
        if (has(RAW_ADDRESS)) {
            int stated = wire.int32(RAW_ADDRESS_LENGTH);
            gidHigh = wire.int64(gidHigh);
            gidLow = wire.int64(gidLow);
            queuePair = wire.int32(queuePair) & 0xffff;
            connectionId = wire.int32(connectionId);
            wire.pad((long) stated - RAW_ADDRESS_USED);
        }
        if (has(HAS_DATA)) {
            data = wire.int64(data);
        }
        if (has(CONNECTION_ID)) {
            connectionId = wire.int32(connectionId);
        }
    }
}
