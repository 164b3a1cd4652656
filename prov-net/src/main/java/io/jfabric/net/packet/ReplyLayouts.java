package io.jfabric.net.packet;

/** The layouts of the packets that are no requests. Without its flag, a connection id's place is padding. */
final class ReplyLayouts {
    private ReplyLayouts() {}

    /** Clear to send: the receiver grants a window. */
    static final class Cts implements Layout {
        @Override
        public void transcribe(Codec c, Header h) {
            h.connectionId = c.int32(h.connectionId);
            h.sendId = c.int32(h.sendId);
            h.receiveId = c.int32(h.receiveId);
            h.window = c.size(h.window);
        }
    }

    /** Bytes within a window. */
    static final class CtsData implements Layout {
        @Override
        public void transcribe(Codec c, Header h) {
            h.receiveId = c.int32(h.receiveId);
            h.length = c.size(h.length);
            h.offset = c.size(h.offset);
            if (h.has(Header.CONNECTION_ID)) {
                h.connectionId = c.int32(h.connectionId);
                c.pad(Integer.BYTES);
            }
        }
    }

    /** The first bytes of a read. Its ids are in the other order than the protocol's document says. */
    static final class ReadResponse implements Layout {
        @Override
        public void transcribe(Codec c, Header h) {
            h.connectionId = c.int32(h.connectionId);
            h.receiveId = c.int32(h.receiveId);
            h.sendId = c.int32(h.sendId);
            h.length = c.size(h.length);
        }
    }

    /** The receiver has read the sender's buffers, or in a {@link PacketType#READ_NACK} will not. */
    static final class EndOfRead implements Layout {
        @Override
        public void transcribe(Codec c, Header h) {
            h.sendId = c.int32(h.sendId);
            h.receiveId = c.int32(h.receiveId);
            h.connectionId = c.int32(h.connectionId);
        }
    }

    /** An atomic's former values. */
    static final class AtomicResponse implements Layout {
        @Override
        public void transcribe(Codec c, Header h) {
            h.connectionId = c.int32(h.connectionId);
            c.pad(Integer.BYTES);
            h.sendId = c.int32(h.sendId);
            h.length = c.size(h.length);
        }
    }

    /** The answer to a delivery-complete request. */
    static final class Receipt implements Layout {
        @Override
        public void transcribe(Codec c, Header h) {
            h.sendId = c.int32(h.sendId);
            h.messageId = c.int32(h.messageId);
            h.connectionId = c.int32(h.connectionId);
        }
    }

    /** The answer to a peer's first packet: the number of feature words plus 3, those words, and optional fields. */
    static final class Handshake implements Layout {
        private static final int BIAS = 3;

        @Override
        public void transcribe(Codec c, Header h) {
            long words = (long) c.int32(BIAS + 2) - BIAS;
            h.features = words > 0 ? c.int64(h.features) : 0;
            h.extensions = words > 1 ? c.int64(h.extensions) : 0;
            c.pad((words - Math.clamp(words, 0, 2)) * Long.BYTES);
            if (h.has(Header.CONNECTION_ID)) {
                h.connectionId = c.int32(h.connectionId);
                c.pad(Integer.BYTES);
            }
            c.pad(h.has(Header.HOST_ID) ? Long.BYTES : 0);
            if (h.has(Header.DEVICE_VERSION)) {
                h.deviceVersion = c.int32(h.deviceVersion);
                c.pad(Integer.BYTES);
            }
        }
    }

    /** jfabric's extension: the total of eager credit that the peer may spend. */
    static final class Credit implements Layout {
        @Override
        public void transcribe(Codec c, Header h) {
            h.connectionId = c.int32(h.connectionId);
            h.window = c.size(h.window);
        }
    }

    /** jfabric's extension: the transfer that the packet's receiver knows by the send id has failed. */
    static final class Refusal implements Layout {
        @Override
        public void transcribe(Codec c, Header h) {
            h.connectionId = c.int32(h.connectionId);
            h.sendId = c.int32(h.sendId);
            h.verdict = c.int32(h.verdict);
        }
    }
}
