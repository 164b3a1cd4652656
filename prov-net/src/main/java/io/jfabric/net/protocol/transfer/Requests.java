package io.jfabric.net.protocol.transfer;

import io.jfabric.core.Flags;
import io.jfabric.core.OneSided;
import io.jfabric.core.Operation;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.PacketType;
import io.jfabric.net.packet.RangeList;
import io.jfabric.net.protocol.peer.Channel;
import io.jfabric.net.protocol.peer.Flow;

/** Fills in the parts of a request's header that come from its operation. */
public final class Requests {
    private Requests() {}

    /** Starts the header of a flow's request. */
    public static Header start(Channel channel, PacketType type, Operation operation, Flow flow) {
        Header header = channel.header(type);
        header.flags |= operation.is(Flags.REMOTE_DATA) ? Header.HAS_DATA : 0;
        header.tag = operation.tag;
        header.data = operation.data;
        header.length = operation.messageSize;
        header.sendId = flow.id;
        header.receiveId = flow.id;
        header.offset = 0;
        if (!operation.is(Flags.SEND)) {
            OneSided parts = operation.oneSided();
            header.flags |= channel.mayTakeRefusals() ? Header.REFUSABLE : 0;
            header.datatype = OneSided.number(parts.type);
            header.operator = OneSided.number(parts.operator);
            for (int i = 0; i < parts.rangeCount(); i++) {
                header.ranges.add(
                        parts.region(i).baseAddress() + parts.byteOffset(i),
                        parts.byteCount(i),
                        parts.region(i).key());
            }
        }
        return header;
    }

    /** Lists an access's ranges as the peer's card knows them. */
    public static void forDevice(OneSided parts, RangeList ranges) {
        ranges.clear();
        for (int i = 0; i < parts.rangeCount(); i++) {
            ranges.add(
                    parts.region(i).baseAddress() + parts.byteOffset(i),
                    parts.byteCount(i),
                    parts.region(i).deviceKey());
        }
    }

    /**
     * Tells whether an operation waits for a receipt. An access does whenever its target might refuse it, since nothing
     * else could tell that it has not.
     */
    public static boolean wantsReceipt(Channel channel, Operation operation) {
        return operation.is(Flags.DELIVERY) || (!operation.is(Flags.SEND) && channel.mayTakeRefusals());
    }

    /** Tells whether an operation needs its packets confirmed, for want of a reply that says more. */
    public static boolean confirms(Channel channel, Operation operation) {
        return operation.is(Flags.TRANSMIT) && !wantsReceipt(channel, operation);
    }
}
