package io.jfabric.net.packet;

/** The fields that follow a packet's first four bytes. Each method passes them through a codec, in order. */
final class Layouts {
    /** What a handshake adds to its number of feature words. */
    private static final int BIAS = 3;

    private Layouts() {}

    static void transcribe(Codec c, Header h) {
        if (!h.type.isRequest()) {
            reply(c, h);
        } else if (h.type.isMessage()) {
            message(c, h);
        } else {
            access(c, h);
        }
    }

    /** Without its flag, a connection id's place is padding. */
    private static void reply(Codec c, Header h) {
        switch (h.type) {
            case CTS -> {
                h.connectionId = c.int32(h.connectionId);
                h.sendId = c.int32(h.sendId);
                h.receiveId = c.int32(h.receiveId);
                h.window = c.size(h.window);
            }
            case CTS_DATA -> {
                h.receiveId = c.int32(h.receiveId);
                h.length = c.size(h.length);
                h.offset = c.size(h.offset);
                optionalConnectionId(c, h);
            }
            case READ_RESPONSE -> { // whose ids are in the other order than the protocol's document says
                h.connectionId = c.int32(h.connectionId);
                h.receiveId = c.int32(h.receiveId);
                h.sendId = c.int32(h.sendId);
                h.length = c.size(h.length);
            }
            case END_OF_READ, READ_NACK -> {
                h.sendId = c.int32(h.sendId);
                h.receiveId = c.int32(h.receiveId);
                h.connectionId = c.int32(h.connectionId);
            }
            case ATOMIC_RESPONSE -> {
                h.connectionId = c.int32(h.connectionId);
                c.pad(Integer.BYTES);
                h.sendId = c.int32(h.sendId);
                h.length = c.size(h.length);
            }
            case RECEIPT -> {
                h.sendId = c.int32(h.sendId);
                h.messageId = c.int32(h.messageId);
                h.connectionId = c.int32(h.connectionId);
            }
            case CREDIT -> {
                h.connectionId = c.int32(h.connectionId);
                h.window = c.size(h.window);
            }
            case REFUSAL, CUT_OFF -> {
                h.connectionId = c.int32(h.connectionId);
                h.sendId = c.int32(h.sendId);
                h.verdict = c.int32(h.verdict);
            }
            default -> handshake(c, h);
        }
    }

    private static void handshake(Codec c, Header h) {
        long words = (long) c.int32(BIAS + 2) - BIAS;
        h.features = words > 0 ? c.int64(h.features) : 0;
        h.extensions = words > 1 ? c.int64(h.extensions) : 0;
        c.pad((words - Math.clamp(words, 0, 2)) * Long.BYTES);
        optionalConnectionId(c, h);
        c.pad(h.has(Header.HOST_ID) ? Long.BYTES : 0);
        if (h.has(Header.DEVICE_VERSION)) {
            h.deviceVersion = c.int32(h.deviceVersion);
            c.pad(Integer.BYTES);
        }
    }

    private static void optionalConnectionId(Codec c, Header h) {
        if (h.has(Header.CONNECTION_ID)) {
            h.connectionId = c.int32(h.connectionId);
            c.pad(Integer.BYTES);
        }
    }

    /** A length is that of the whole message. */
    private static void message(Codec c, Header h) {
        h.messageId = c.int32(h.messageId);
        switch (h.type) {
            case MEDIUM, MEDIUM_TAGGED, DC_MEDIUM, DC_MEDIUM_TAGGED -> {
                receiptId(c, h);
                h.length = c.size(h.length);
                h.offset = c.size(h.offset);
            }
            case LONG_CTS, LONG_CTS_TAGGED, DC_LONG_CTS, DC_LONG_CTS_TAGGED -> offerToSend(c, h);
            case LONG_READ, LONG_READ_TAGGED -> offerToRead(c, h);
            case RUNT_READ, RUNT_READ_TAGGED -> {
                offerToRead(c, h);
                h.offset = c.size(h.offset);
                h.runtLength = c.size(h.runtLength);
            }
            default -> receiptId(c, h);
        }
        if (h.type.isTagged()) {
            h.tag = c.int64(h.tag);
        }
        h.transcribeOptions(c);
        h.sources.transcribe(c);
    }

    /** An atomic's payload is its operands and then any compared values. Its reply names the send id. */
    private static void access(Codec c, Header h) {
        if (h.type.isOrdered()) {
            h.messageId = c.int32(h.messageId);
        }
        h.ranges.transcribeCount(c);
        switch (h.type) {
            case EAGER_WRITE, DC_EAGER_WRITE -> receiptId(c, h);
            case LONG_CTS_WRITE, DC_LONG_CTS_WRITE -> offerToSend(c, h);
            case LONG_READ_WRITE -> offerToRead(c, h);
            case SHORT_READ, LONG_CTS_READ -> {
                h.length = c.size(h.length);
                h.receiveId = c.int32(h.receiveId);
                h.window = Integer.toUnsignedLong(c.int32((int) h.window));
            }
            default -> {
                h.datatype = c.int32(h.datatype);
                h.operator = c.int32(h.operator);
                h.sendId = c.int32(h.sendId);
            }
        }
        h.ranges.transcribe(c);
        h.transcribeOptions(c);
        h.sources.transcribe(c);
    }

    /** The other bytes wait for a {@link PacketType#CTS}. */
    private static void offerToSend(Codec c, Header h) {
        h.length = c.size(h.length);
        h.sendId = c.int32(h.sendId);
        h.window = c.int32((int) h.window);
    }

    /** The peer is to read the bytes from the sources, which end the header. */
    private static void offerToRead(Codec c, Header h) {
        h.length = c.size(h.length);
        h.sendId = c.int32(h.sendId);
        h.sources.transcribeCount(c);
    }

    /** In the delivery-complete form of a packet that has no send id otherwise. */
    private static void receiptId(Codec c, Header h) {
        if (h.type.wantsReceipt) {
            h.sendId = c.int32(h.sendId);
            c.pad(Integer.BYTES);
        }
    }
}
