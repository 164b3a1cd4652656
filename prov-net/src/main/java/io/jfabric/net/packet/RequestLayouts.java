package io.jfabric.net.packet;

/** The layouts of the packets that start a transfer. Each ends with the optional headers, and then any sources. */
final class RequestLayouts {
    private RequestLayouts() {}

    /** In the delivery-complete form of a packet that has no send id otherwise. */
    private static void receiptId(Codec c, Header h) {
        if (h.type.wantsReceipt) {
            h.sendId = c.int32(h.sendId);
            c.pad(Integer.BYTES);
        }
    }

    private static void tagAndOptions(Codec c, Header h) {
        if (h.type.isTagged()) {
            h.tag = c.int64(h.tag);
        }
        h.transcribeOptions(c);
    }

    private static void rangesAndOptions(Codec c, Header h) {
        h.ranges.transcribe(c);
        h.transcribeOptions(c);
    }

    /** A whole message. */
    static final class EagerMessage implements Layout {
        @Override
        public void transcribe(Codec c, Header h) {
            h.messageId = c.int32(h.messageId);
            receiptId(c, h);
            tagAndOptions(c, h);
        }
    }

    /** One of the segments of a message that are all sent at once. The length is that of the whole message. */
    static final class MediumMessage implements Layout {
        @Override
        public void transcribe(Codec c, Header h) {
            h.messageId = c.int32(h.messageId);
            receiptId(c, h);
            h.length = c.size(h.length);
            h.offset = c.size(h.offset);
            tagAndOptions(c, h);
        }
    }

    /** The start of a message whose other bytes wait for a {@link PacketType#CTS}. */
    static final class LongCtsMessage implements Layout {
        @Override
        public void transcribe(Codec c, Header h) {
            h.messageId = c.int32(h.messageId);
            h.length = c.size(h.length);
            h.sendId = c.int32(h.sendId);
            h.window = c.int32((int) h.window);
            tagAndOptions(c, h);
        }
    }

    /** A message that the receiver is to read. */
    static final class LongReadMessage implements Layout {
        @Override
        public void transcribe(Codec c, Header h) {
            h.messageId = c.int32(h.messageId);
            h.length = c.size(h.length);
            h.sendId = c.int32(h.sendId);
            h.sources.transcribeCount(c);
            tagAndOptions(c, h);
            h.sources.transcribe(c);
        }
    }

    /** A segment of the first bytes of a message whose rest the receiver is to read. */
    static final class RuntReadMessage implements Layout {
        @Override
        public void transcribe(Codec c, Header h) {
            h.messageId = c.int32(h.messageId);
            h.length = c.size(h.length);
            h.sendId = c.int32(h.sendId);
            h.sources.transcribeCount(c);
            h.offset = c.size(h.offset);
            h.runtLength = c.size(h.runtLength);
            tagAndOptions(c, h);
            h.sources.transcribe(c);
        }
    }

    /** A whole write. With no ranges, it only asks for a handshake or shows that the peer is there. */
    static final class EagerWrite implements Layout {
        @Override
        public void transcribe(Codec c, Header h) {
            h.ranges.transcribeCount(c);
            receiptId(c, h);
            rangesAndOptions(c, h);
        }
    }

    /** The start of a write whose other bytes wait for a {@link PacketType#CTS}. */
    static final class LongCtsWrite implements Layout {
        @Override
        public void transcribe(Codec c, Header h) {
            h.ranges.transcribeCount(c);
            h.length = c.size(h.length);
            h.sendId = c.int32(h.sendId);
            h.window = c.int32((int) h.window);
            rangesAndOptions(c, h);
        }
    }

    /** A write whose bytes the target is to read. */
    static final class LongReadWrite implements Layout {
        @Override
        public void transcribe(Codec c, Header h) {
            h.ranges.transcribeCount(c);
            h.length = c.size(h.length);
            h.sendId = c.int32(h.sendId);
            h.sources.transcribeCount(c);
            rangesAndOptions(c, h);
            h.sources.transcribe(c);
        }
    }

    /** A read, short or long, with its first window. */
    static final class Read implements Layout {
        @Override
        public void transcribe(Codec c, Header h) {
            h.ranges.transcribeCount(c);
            h.length = c.size(h.length);
            h.receiveId = c.int32(h.receiveId);
            h.window = Integer.toUnsignedLong(c.int32((int) h.window));
            rangesAndOptions(c, h);
        }
    }

    /** An atomic, whose payload is its operands and then any compared values. Its reply names the send id. */
    static final class Atomic implements Layout {
        @Override
        public void transcribe(Codec c, Header h) {
            h.messageId = c.int32(h.messageId);
            h.ranges.transcribeCount(c);
            h.datatype = c.int32(h.datatype);
            h.operator = c.int32(h.operator);
            h.sendId = c.int32(h.sendId);
            rangesAndOptions(c, h);
        }
    }
}
