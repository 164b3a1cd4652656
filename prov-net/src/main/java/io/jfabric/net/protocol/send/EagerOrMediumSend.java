package io.jfabric.net.protocol.send;

import static java.util.Objects.requireNonNull;

import io.jfabric.core.Copy;
import io.jfabric.core.Failures;
import io.jfabric.core.Flags;
import io.jfabric.core.Operation;
import io.jfabric.core.TransportHost;
import io.jfabric.hmem.IoCursor;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.MalformedPacket;
import io.jfabric.net.packet.PacketType;
import io.jfabric.net.protocol.peer.Channel;
import io.jfabric.net.protocol.peer.Flow;
import io.jfabric.net.protocol.peer.FlowTable;
import io.jfabric.net.protocol.peer.Packet;
import io.jfabric.net.protocol.transfer.Requests;
import io.jfabric.spi.Failure;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** An operation whose bytes all go in its requests: an eager or medium message, an eager write, or an atomic. */
final class EagerOrMediumSend extends Flow {
    private static final Copy<Operation> READ_VALUES = EagerOrMediumSend::readValues;

    private final TransportHost host;
    private final int segmentSize;

    /** Where the packets of a message are gathered. All flows share it. */
    private final Packet[] packets;

    private @Nullable Operation operation;
    private boolean receipt;

    EagerOrMediumSend(FlowTable.Pool<EagerOrMediumSend> pool, TransportHost host, int segmentSize, Packet[] packets) {
        super(pool);
        this.host = host;
        this.segmentSize = segmentSize;
        this.packets = packets;
    }

    private void begin(Operation next) {
        operation = next;
        receipt = Requests.wantsReceipt(channel(), next);
        confirms = Requests.confirms(channel(), next);
        boolean answered = receipt || next.is(Flags.READ);
        promises = answered ? next.is(Flags.INJECT) : !confirms;
        if (!answered) {
            end(null);
        }
    }

    /** Sends a message. All of it is copied before any is posted, so that a buffer that fails leaves no gap. */
    void message(Operation send, int segments) {
        begin(send);
        Channel channel = channel();

        PacketType eager = receipt ? PacketType.DC_EAGER : PacketType.EAGER;
        PacketType medium = receipt ? PacketType.DC_MEDIUM : PacketType.MEDIUM;
        Header header =
                Requests.start(channel, (segments == 1 ? eager : medium).tagged(send.is(Flags.TAGGED)), send, this);
        header.messageId = channel.nextMessageId;

        for (int i = 0; i < segments; i++) {
            packets[i] = channel.transmitQueue.take(this, header);
            int length = (int) Math.min(send.messageSize - header.offset, segmentSize);
            fill(packets[i], send, length);
            header.offset += length;
        }
        if (failure == null) {
            channel.credit.spend((int) send.messageSize);
            number(packets[0], segments == 1);
        }
        for (int i = 0; i < segments; i++) {
            postOrDrop(packets[i]);
        }
        settle();
    }

    void write(Operation write) {
        begin(write);
        PacketType type = receipt ? PacketType.DC_EAGER_WRITE : PacketType.EAGER_WRITE;
        Packet packet = channel().transmitQueue.take(this, Requests.start(channel(), type, write, this));
        fill(packet, write, (int) write.messageSize);
        postOrDrop(packet);
        settle();
    }

    void atomic(Operation atomic) {
        begin(atomic);
        PacketType type = switch (Flags.form(atomic.flags)) {
            case UPDATE -> receipt ? PacketType.DC_WRITE_ATOMIC : PacketType.WRITE_ATOMIC;
            case FETCH -> PacketType.FETCH_ATOMIC;
            case COMPARE -> PacketType.COMPARE_ATOMIC;
        };
        Header header = Requests.start(channel(), type, atomic, this);
        header.messageId = channel().nextMessageId;
        Packet packet = channel().transmitQueue.take(this, header);
        if (atomic.buffers.byteSize() > 0) { // a read has no operands
            spoil(Failures.ofCopy(READ_VALUES, atomic, packet.memory(), packet.start + packet.length, 0));
        }
        packet.length +=
                (int) (atomic.buffers.byteSize() + atomic.oneSided().compares.byteSize());
        if (failure == null) {
            number(packet, true);
        }
        postOrDrop(packet);
        settle();
    }

    private static void readValues(Operation atomic, MemorySegment bytes, long offset, long count) {
        atomic.oneSided().readValues(atomic, bytes, offset);
    }

    private void number(Packet first, boolean alone) {
        first.replaceable = alone;
        first.messageId = channel().nextMessageId++;
    }

    private void fill(Packet packet, Operation source, int length) {
        if (failure == null) {
            spoil(Failures.ofCopy(Copy.READ, source.buffers, packet.memory(), packet.start + packet.length, length));
            packet.length += length;
        }
    }

    private void postOrDrop(Packet packet) {
        if (failure == null) {
            channel().transmitQueue.post(packet);
        } else {
            channel().transmitQueue.release(packet);
            end(null);
        }
    }

    @Override
    public void reply(Header header) {
        Operation asker = requireNonNull(operation);
        if (header.type != (asker.is(Flags.READ) ? PacketType.ATOMIC_RESPONSE : PacketType.RECEIPT)) {
            super.reply(header);
        }
        if (asker.is(Flags.READ)) {
            takeResults(header, asker.oneSided().results);
        }
        end(null);
    }

    @Override
    protected void expectNoRefusal() {
        Operation access = requireNonNull(operation);
        if (!access.is(Flags.DELIVERY) && !access.is(Flags.READ)) {
            end(null);
            settle();
        }
    }

    private void takeResults(Header response, IoCursor results) {
        if (response.length != results.byteSize() || response.length > response.payloadLength) {
            throw new MalformedPacket(
                    "an atomic on " + results.byteSize() + " bytes is answered with " + response.length);
        }
        spoil(Failures.ofCopy(Copy.FILL, results, response.payload, response.payloadOffset, response.length));
    }

    @Override
    public void finished(Packet packet, @Nullable Failure outcome) {
        Operation send = requireNonNull(operation);
        if (outcome != null && send.is(Flags.SEND)) {
            channel().credit.refund((int) send.messageSize);
        }
        super.finished(packet, outcome);
    }

    @Override
    protected void conclude() {
        host.endSend(requireNonNull(operation), failure);
    }
}
