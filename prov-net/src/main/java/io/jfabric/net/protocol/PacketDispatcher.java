package io.jfabric.net.protocol;

import static java.util.Objects.requireNonNull;

import io.jfabric.Completion;
import io.jfabric.Errno;
import io.jfabric.Memory;
import io.jfabric.core.Flags;
import io.jfabric.core.TransportHost;
import io.jfabric.core.Verdict;
import io.jfabric.net.builtin.Origin;
import io.jfabric.net.device.Path;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.MalformedPacket;
import io.jfabric.net.packet.PacketType;
import io.jfabric.net.packet.PlainEager;
import io.jfabric.net.protocol.access.Accesses;
import io.jfabric.net.protocol.memory.PacketStash;
import io.jfabric.net.protocol.peer.Channel;
import io.jfabric.net.protocol.peer.ChannelTable;
import io.jfabric.net.protocol.peer.Flow;
import io.jfabric.net.protocol.peer.FlowTable;
import io.jfabric.net.protocol.peer.LocalSide;
import io.jfabric.net.protocol.receive.MediumOrLongReceive;
import io.jfabric.net.protocol.receive.Messages;
import io.jfabric.spi.Failure;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gives each packet to whatever it is for. One that is malformed is counted, logged and dropped. */
final class PacketDispatcher {
    private static final Failure OUT_OF_MEMORY =
            new Failure(Errno.ENOMEM, "the heap ran out in the middle of a peer's request");

    private final TransportHost host;
    private final LocalSide local;
    private final ChannelTable channels;
    private final FlowTable flows;
    private final Header header = new Header();
    private final Messages messages;
    private final Accesses accesses;

    /** Where a packet that has waited for its turn is read again. */
    private final Memory replay;

    private long malformed;

    PacketDispatcher(
            TransportHost host,
            LocalSide local,
            ChannelTable channels,
            FlowTable flows,
            Messages messages,
            Accesses accesses,
            Arena arena) {
        this.host = host;
        this.local = local;
        this.channels = channels;
        this.flows = flows;
        this.messages = messages;
        this.accesses = accesses;
        replay = Memory.wrap(arena.allocate(local.packetSize, Long.BYTES));
    }

    /** The short path: delivers a plain eager message whose turn it is, from a known peer; or does nothing. */
    boolean tryPlainEager(Path sender, MemorySegment bytes, long offset, int length) {
        long start = PlainEager.start(bytes, offset, length);
        int word = (int) start;
        int headerLength = PlainEager.lengthOf(word);
        if (headerLength == PlainEager.OTHER || headerLength > length) {
            return false;
        }
        host.reserveEntry();
        long payload = offset + headerLength;
        Path path = sender instanceof Origin origin ? origin.owner(PlainEager.connectionId(bytes, payload)) : sender;
        Channel channel = path == null ? null : channels.find(path);
        if (channel == null
                || channel.failure != null
                || !channel.isKnown()
                || !channel.order.isNext(PlainEager.messageId(start))) {
            return false;
        }
        channel.heard = true;
        long family = PlainEager.isTagged(word) ? Flags.TAGGED : Flags.MESSAGE;
        long flags = PlainEager.hasData(word) ? family | Flags.REMOTE_DATA : family;
        long tag = family == Flags.TAGGED ? PlainEager.tag(bytes, offset) : 0;
        long data = flags == family ? 0 : PlainEager.data(bytes, payload);
        Completion done = channel.inlet.tryDeliver(flags, tag, data, bytes, payload, length - headerLength);
        if (done != null) {
            channel.order.pass();
            host.enqueue(done);
        } else {
            host.deliver(channel.grants.account, flags, tag, data, bytes, payload, length - headerLength);
            channel.order.pass(); // only now, since a packet that there is no memory for comes again
            cutOffIfFlooding(channel);
        }
        channel.grants.tellIfDue();
        return true;
    }

    void take(Path sender, MemorySegment bytes, long offset, int length) {
        Channel channel = null;
        try {
            header.read(bytes, offset, length);
            Path path = sender;
            if (sender instanceof Origin origin) {
                path = header.hasConnectionId() ? origin.owner(header.connectionId) : origin.latestOwner();
            }
            if (path == null) {
                throw new MalformedPacket("its sender is not known");
            }
            channel = channels.channelOf(path);
            if (channel == null) {
                return;
            }
            if (channel.failure != null) {
                if (header.type != PacketType.CUT_OFF) {
                    channel.sayCutOff();
                }
                return;
            }
            channel.heard = true;
            channel.greet();
            if (header.type.isOrdered()) {
                order(channel, bytes, offset, length);
            } else {
                dispatch(channel);
            }
            channel.grants.tellIfDue();
        } catch (MalformedPacket e) {
            drop(channel, e);
        } catch (OutOfMemoryError e) {
            boolean repeatable = header.type == PacketType.EAGER || header.type == PacketType.EAGER_TAGGED;
            if (channel == null || repeatable) {
                throw e;
            }
            channels.cutOff(channel, OUT_OF_MEMORY);
        }
        if (channel != null) {
            cutOffIfFlooding(channel);
        }
    }

    private void cutOffIfFlooding(Channel channel) {
        if (channel.failure == null && channel.isFlooding()) {
            channels.cutOff(
                    channel,
                    new Failure(
                            Errno.EPROTO,
                            channel.peer + " has sent more than this endpoint can hold; post receives sooner"));
        }
    }

    private void drop(@Nullable Channel channel, MalformedPacket cause) {
        if (Long.bitCount(++malformed) == 1) {
            local.warn("dropped a packet from " + (channel == null ? "a peer" : channel.peer) + " (" + malformed
                    + " so far): " + cause.getMessage());
        }
    }

    private void order(Channel channel, MemorySegment bytes, long offset, int length) {
        int distance = channel.order.distanceOf(header.messageId);
        if (distance > 0) {
            channel.order.hold(channel.stash(header.messageId, bytes, offset, length));
        } else if (distance < 0) {
            messages.later(channel, header);
        } else {
            dispatchInTurn(channel, true);
            for (PacketStash.Item due; (due = channel.order.advance()) != null; ) {
                replay(channel, due);
            }
        }
    }

    private void replay(Channel channel, PacketStash.Item packets) {
        boolean first = true;
        for (PacketStash.Item item = packets, next; item != null; item = next, first = false) {
            next = item.next;
            header.read(replay.segment(), 0, channel.unstash(item, replay));
            dispatchInTurn(channel, first);
        }
    }

    /** A request that is malformed still uses up its id, or all later ones would wait for ever. */
    private void dispatchInTurn(Channel channel, boolean first) {
        try {
            if (first) {
                dispatch(channel);
            } else {
                messages.later(channel, header);
            }
        } catch (MalformedPacket e) {
            drop(channel, e);
        }
    }

    private void dispatch(Channel channel) {
        switch (header.type) {
            case EAGER, EAGER_TAGGED, DC_EAGER, DC_EAGER_TAGGED -> messages.eager(channel, header);
            case MEDIUM, MEDIUM_TAGGED, DC_MEDIUM, DC_MEDIUM_TAGGED ->
                messages.first(channel, header, MediumOrLongReceive.Kind.MEDIUM, false);
            case LONG_CTS, LONG_CTS_TAGGED, DC_LONG_CTS, DC_LONG_CTS_TAGGED ->
                messages.first(channel, header, MediumOrLongReceive.Kind.CTS, false);
            case LONG_READ, LONG_READ_TAGGED -> messages.first(channel, header, MediumOrLongReceive.Kind.READ, false);
            case RUNT_READ, RUNT_READ_TAGGED -> messages.first(channel, header, MediumOrLongReceive.Kind.READ, true);
            case EAGER_WRITE, DC_EAGER_WRITE -> accesses.eagerWrite(channel, header);
            case LONG_CTS_WRITE, DC_LONG_CTS_WRITE, LONG_READ_WRITE -> accesses.longWrite(channel, header);
            case SHORT_READ, LONG_CTS_READ -> accesses.read(channel, header);
            case WRITE_ATOMIC, DC_WRITE_ATOMIC -> accesses.atomic(channel, header, Flags.WRITE);
            case FETCH_ATOMIC -> accesses.atomic(channel, header, Flags.READ);
            case COMPARE_ATOMIC -> accesses.atomic(channel, header, Flags.READ | Flags.COMPARE);
            case CANCEL -> messages.cancel(channel, header);
            case HANDSHAKE -> channel.takeHandshake(header);
            case CUT_OFF ->
                channels.lose(
                        channel,
                        new Failure(
                                Errno.EPROTO,
                                channel.peer
                                        + " has cut this endpoint off; unless it has called disconnect, its log says why"));
            case CREDIT -> channel.credit.raise(header.window);
            case CTS_DATA, READ_RESPONSE -> reply(channel, header.receiveId);
            case CTS, END_OF_READ, READ_NACK, ATOMIC_RESPONSE, RECEIPT, REFUSAL -> reply(channel, header.sendId);
        }
    }

    /** A flow that has failed may still be sent replies, so one that names no flow is not the peer's fault. */
    private void reply(Channel channel, int id) {
        Flow flow = flows.find(channel, id);
        if (flow == null) {
            return;
        }
        if (header.type == PacketType.REFUSAL) {
            flow.refused(Objects.requireNonNullElse(
                    Verdict.of(header.verdict).failure(), requireNonNull(Verdict.FAULT.failure())));
        } else {
            flow.reply(header);
        }
        flow.settle();
    }
}
