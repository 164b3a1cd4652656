package io.jfabric.net.protocol.receive;

import io.jfabric.bufpool.index.KeyedQueues;
import io.jfabric.core.Flags;
import io.jfabric.core.TransportHost;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.MalformedPacket;
import io.jfabric.net.protocol.memory.PacketStash;
import io.jfabric.net.protocol.memory.RegistrationCache;
import io.jfabric.net.protocol.peer.Channel;
import io.jfabric.net.protocol.peer.FlowTable;
import io.jfabric.net.protocol.peer.LocalSide;

/** Hands the messages of all peers to the matcher, each in its turn. */
public final class Messages {
    private final TransportHost host;
    private final FlowTable flows;
    private final FlowTable.Pool<MediumOrLongReceive> arrivals;

    /** The arrivals that expect more requests, by message id and sender. */
    private final KeyedQueues expected = new KeyedQueues();

    /** The arrivals whose senders may cancel them, by the same. */
    private final KeyedQueues cancellable = new KeyedQueues();

    /** Starts with no message. */
    public Messages(
            TransportHost host, LocalSide local, FlowTable flows, RegistrationCache localBuffers, PacketStash stash) {
        this.host = host;
        this.flows = flows;
        arrivals =
                flows.new Pool<>(pool -> new MediumOrLongReceive(pool, this, host, local, localBuffers, stash), true);
    }

    private static long flagsOf(Header header) {
        return (header.type.isTagged() ? Flags.TAGGED : Flags.MESSAGE)
                | (header.has(Header.HAS_DATA) ? Flags.REMOTE_DATA : 0);
    }

    /** Takes a message of one packet. */
    public void eager(Channel channel, Header header) {
        host.deliver(
                channel.grants.account,
                flagsOf(header),
                header.tag,
                header.data,
                header.payload,
                header.payloadOffset,
                header.payloadLength);
        if (header.type.wantsReceipt) {
            channel.receipt(header.sendId, header.messageId);
        }
    }

    /** Takes the first request of a longer message. */
    public void first(Channel channel, Header header, MediumOrLongReceive.Kind kind, boolean runts) {
        MediumOrLongReceive arrival = arrivals.open(channel);
        try {
            arrival.check(header, kind, runts);
        } catch (MalformedPacket e) {
            arrivals.release(arrival);
            throw e;
        }

        arrival.start(header, flagsOf(header));

        arrival.settle();
    }

    /** Takes a request whose message has had its turn. */
    public void later(Channel channel, Header header) {
        int index = expected.first(header.messageId, channel.peer.id());
        if (index == KeyedQueues.NONE
                || !(flows.get(index) instanceof MediumOrLongReceive arrival)
                || arrival.isOver()) {
            throw new MalformedPacket("message " + Integer.toUnsignedString(header.messageId) + " has had its turn");
        }
        arrival.segment(header);
        arrival.settle();
    }

    /** Takes word that a send has been cancelled, whose message may have ended since. */
    public void cancel(Channel channel, Header header) {
        int index = cancellable.first(header.tag, channel.peer.id());
        if (index != KeyedQueues.NONE && flows.get(index) instanceof MediumOrLongReceive arrival) {
            arrival.cancel();
        }
    }

    void setCancellable(MediumOrLongReceive arrival, int messageId, boolean may) {
        list(cancellable, arrival, messageId, may);
    }

    void setExpected(MediumOrLongReceive arrival, int messageId, boolean expects) {
        list(expected, arrival, messageId, expects);
    }

    private static void list(KeyedQueues index, MediumOrLongReceive arrival, int messageId, boolean listed) {
        if (listed) {
            index.add(messageId, arrival.channel().peer.id(), arrival.index);
        } else {
            index.remove(messageId, arrival.channel().peer.id(), arrival.index);
        }
    }
}
