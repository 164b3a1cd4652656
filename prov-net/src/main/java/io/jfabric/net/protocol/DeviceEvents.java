package io.jfabric.net.protocol;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.AtomicOperator;
import io.jfabric.Datatype;
import io.jfabric.Errno;
import io.jfabric.core.OneSided;
import io.jfabric.core.TransportHost;
import io.jfabric.net.builtin.DeviceExtras;
import io.jfabric.net.device.Path;
import io.jfabric.net.device.Request;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.PacketType;
import io.jfabric.net.protocol.peer.Channel;
import io.jfabric.net.protocol.peer.ChannelTable;
import io.jfabric.net.protocol.peer.Flow;
import io.jfabric.net.protocol.peer.LocalSide;
import io.jfabric.net.protocol.peer.Packet;
import io.jfabric.spi.Failure;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Acts on what the device tells. While the endpoint closes, nothing reaches a flow any more. */
final class DeviceEvents implements DeviceExtras.Listener {
    private final TransportHost host;
    private final LocalSide local;
    private final ChannelTable channels;
    private final PacketDispatcher dispatcher;
    private boolean closing;

    DeviceEvents(TransportHost host, LocalSide local, ChannelTable channels, PacketDispatcher dispatcher) {
        this.host = host;
        this.local = local;
        this.channels = channels;
        this.dispatcher = dispatcher;
    }

    /** Takes word that the endpoint is closing. */
    void mute() {
        closing = true;
    }

    @Override
    public boolean admits(Address caller) {
        return !closing && channels.admits(caller);
    }

    @Override
    public void undelivered(Address peer, Failure cause) {
        Failure failure =
                new Failure(cause.errno(), "completed sends to " + peer + " may not have arrived: " + cause.message());
        host.reportLostSends(peer, failure);
        if (closing) {
            local.warn(failure.message()); // the queue may never be read again
        }
    }

    @Override
    public void received(Path origin, MemorySegment bytes, long offset, int length) {
        if (!closing && !dispatcher.tryPlainEager(origin, bytes, offset, length)) {
            dispatcher.take(origin, bytes, offset, length);
        }
    }

    @Override
    public void written(Path initiator, int length, long data) {
        Channel channel = closing ? null : channels.channelOf(initiator);
        if (channel != null && channel.failure == null) {
            channel.heard = true;
            host.written(channel.peer, length, data);
        }
    }

    @Override
    public void refused(Request request) {
        Channel channel = requireNonNull(((Packet) request).channel);
        if (channel.failure == null) {
            channel.transmitQueue.refused((Packet) request);
        } else {
            finished(request, channel.failure);
        }
    }

    @Override
    public void finished(Request request, @Nullable Failure failure) {
        Packet packet = (Packet) request;
        Channel channel = requireNonNull(packet.channel);
        Flow flow = closing ? null : packet.flow;
        if (failure != null && packet.kind == Request.Kind.SEND && channel.failure == null && !closing) {
            repair(channel, packet, failure);
        }
        if (failure != null && closing && packet.promised && !channel.lossReported) {
            channel.lossReported = true; // an inject has no operation that closing would cancel
            host.reportLostSends(channel.peer.address(), failure);
        }
        if (flow != null) {
            flow.finished(packet, failure);
        } else if (packet.flags != 0 && !closing) {
            channel.endPlain(packet, failure);
        }
        channel.transmitQueue.release(packet);
        if (flow != null) {
            flow.settle();
        }
    }

    /** Fills the gap that a failed packet leaves in the message ids. Any other gap would leave the peer waiting. */
    private void repair(Channel channel, Packet failed, Failure failure) {
        if (failed.replaceable) {
            Header empty = channel.header(PacketType.WRITE_ATOMIC);
            empty.messageId = failed.messageId;
            empty.datatype = OneSided.number(Datatype.UINT64);
            empty.operator = OneSided.number(AtomicOperator.SUM);
            channel.transmitQueue.reply(empty);
        } else {
            channels.cutOff(channel, failure);
        }
    }

    @Override
    public void lost(Path path, Failure failure) {
        Channel channel = channels.find(path);
        if (channel == null || channel.failure != null) {
            return;
        }
        if (closing) {
            channel.failure = failure;

            channel.transmitQueue.discard();
            return;
        }
        channels.lose(channel, failure);
    }

    @Override
    public void doubted(Path path) {
        Channel channel = closing ? null : channels.find(path);
        if (channel != null) {
            channel.probeIfIdle();
        }
    }

    @Override
    public void forgotten(Path path) {
        Channel channel = closing ? null : channels.find(path);
        if (channel != null) {
            channels.forget(channel);
        }
    }

    /** Reports, once, that closing has given up on packets that were promised to a peer which may be alive. */
    void abandoned(Channel channel) {
        if (!channel.lossReported) {
            channel.lossReported = true;
            undelivered(
                    channel.peer.address(),
                    channel.failure != null
                            ? channel.failure
                            : new Failure(Errno.ETIMEDOUT, "it had no room for them when this endpoint closed"));
        }
    }
}
