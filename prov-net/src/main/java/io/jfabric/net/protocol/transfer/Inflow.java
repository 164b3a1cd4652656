package io.jfabric.net.protocol.transfer;

import io.jfabric.Errno;
import io.jfabric.core.Copy;
import io.jfabric.core.Failures;
import io.jfabric.hmem.IoCursor;
import io.jfabric.hmem.StagedCopies;
import io.jfabric.net.device.Request;
import io.jfabric.net.packet.Features;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.MalformedPacket;
import io.jfabric.net.packet.PacketType;
import io.jfabric.net.protocol.memory.RegistrationCache;
import io.jfabric.net.protocol.peer.Flow;
import io.jfabric.net.protocol.peer.FlowTable;
import io.jfabric.net.protocol.peer.LocalSide;
import io.jfabric.net.protocol.peer.Packet;
import io.jfabric.net.protocol.peer.PacketPool;
import io.jfabric.spi.Failure;
import org.jspecify.annotations.Nullable;

/** A flow that takes bytes in: from packets, within the windows that it grants, or by reading them with the device. */
public abstract class Inflow extends Flow {
    private static final Failure FREED = new Failure(Errno.EFAULT, "the buffer was closed while it was being filled");

    protected final LocalSide local;
    protected final RegistrationCache localBuffers;

    /** The peer's memory, if any is to be read. */
    protected final RangeCursor sources = new RangeCursor();

    /** What the sender calls this transfer. */
    protected int sendId;

    /** The length of the transfer, and how much of its start comes in packets. */
    protected long total;

    protected long byPackets;
    protected long received;
    protected long granted;

    private long readPosition;
    private long readEnd;
    private int reads;

    /** Makes a flow for a pool. */
    protected Inflow(FlowTable.Pool<?> pool, LocalSide local, RegistrationCache localBuffers) {
        super(pool);
        this.local = local;
        this.localBuffers = localBuffers;
    }

    /** Returns where the bytes go. Those that do not fit are dropped. */
    protected abstract IoCursor target();

    /** Tells whether the target is this flow's until it ends, so that a device may copy to it in the background. */
    protected boolean ownsTarget() {
        return true;
    }

    /** Takes word that all bytes have come, or have been dropped for a {@link #failure}. */
    protected abstract void allReceived();

    /** Returns the flags of this flow's {@link PacketType#CTS}. */
    protected int ctsFlags() {
        return 0;
    }

    /** Returns what it means for this flow that the device could not read. */
    protected Failure readFailed(Failure outcome) {
        return outcome;
    }

    /** Starts a transfer, whose first bytes come in packets, and the first of those unasked. */
    protected final void expect(long length, long inPackets, long unasked) {
        if (inPackets > length || unasked > inPackets) {
            throw new MalformedPacket("a transfer of " + length + " bytes starts with more");
        }
        total = length;
        byPackets = inPackets;
        granted = unasked;
        received = 0;
        readPosition = 0;
        readEnd = 0;
        reads = 0;
    }

    /** Checks a segment, and counts it as received. */
    protected final void count(long offset, int length) {
        if (offset > granted - length || length > granted - received) {
            throw new MalformedPacket(length + " bytes at " + offset + " are outside their transfer's window");
        }
        received += length;
    }

    /** Returns how much of a segment is to be copied, having moved the target there. */
    protected final long seek(long offset, int length) {
        IoCursor target = target();
        long count = failure == null ? Math.min(length, target.byteSize() - offset) : 0;
        if (count > 0) {
            target.seek(offset);
        }
        return count;
    }

    /** Takes the first bytes of a packet's payload. */
    protected final void place(Header header, long length) {
        if (length > header.payloadLength) {
            throw new MalformedPacket("it has fewer than its " + length + " bytes");
        }
        count(header.offset, (int) length);
        long count = seek(header.offset, (int) length);
        if (count > 0) {
            spoil(Failures.ofCopy(
                    ownsTarget() ? Copy.STAGED_WRITE : Copy.WRITE,
                    target(),
                    header.payload,
                    header.payloadOffset,
                    count));
        }
    }

    /** Reads all that does not come in packets, as far as it fits. */
    protected final void startReading() {
        readPosition = byPackets;
        readEnd = Math.min(total, target().byteSize());
        if (readPosition < readEnd) {
            channel().schedule(this);
        }
    }

    /** Grants the next window, or ends, if it is time to. */
    protected final void advance() {
        if (isOver() || received < granted) {
            return;
        }
        if (granted < byPackets) {
            grant(Math.min(byPackets - granted, local.window));
        } else if (reads == 0 && readPosition >= readEnd) {
            finishCopies();
            allReceived();
            end(null);
        }
    }

    private void finishCopies() {
        try {
            StagedCopies.finish(target());
        } catch (IllegalStateException e) {
            spoil(Failures.ofBuffer(e));
        }
    }

    /** Lets the sender send some more bytes. */
    protected final void grant(long window) {
        granted += window;
        Header cts = channel().header(PacketType.CTS);
        cts.flags |= ctsFlags();
        cts.sendId = sendId;
        cts.receiveId = id;
        cts.window = window;
        channel().transmitQueue.reply(cts);
    }

    @Override
    public void reply(Header header) {
        if (header.type != PacketType.CTS_DATA) {
            super.reply(header);
        }
        place(header, header.length);
        advance();
    }

    @Override
    public final boolean emit() {
        if (readPosition >= readEnd) {
            return false;
        }
        IoCursor target = target().seek(readPosition);
        long run = Math.min(Math.min(sources.seek(readPosition).run(), readEnd - readPosition), local.maxRdmaSize);
        Packet packet = channel().transmitQueue.take(this);
        boolean small = run <= Math.min(local.packetSize, local.tuning.copyLimit());
        RegistrationCache.Entry lease = small ? null : localBuffers.acquire(target.currentMemory());
        if (lease != null) {
            packet.lease = lease;
            packet.local = lease.registration();
            packet.offset = target.currentOffset();
            run = Math.min(run, target.currentRun());
        } else {
            run = Math.min(
                    run,
                    run > local.packetSize && channel().transmitQueue.lendCopy(packet)
                            ? PacketPool.COPY_SIZE
                            : local.packetSize);
        }
        packet.aim(Request.Kind.READ, sources.address(), sources.key(), (int) run);
        packet.position = readPosition;
        readPosition += run;
        reads++;
        channel().transmitQueue.post(packet);
        return readPosition < readEnd;
    }

    @Override
    public final void finished(Packet packet, @Nullable Failure outcome) {
        if (packet.kind != Request.Kind.READ) {
            super.finished(packet, outcome);
            return;
        }
        reads--;
        if (outcome != null) {
            spoil(target().isAlive() ? readFailed(outcome) : FREED);
        } else if (!target().isAlive()) {
            spoil(FREED);
        } else if (packet.lease == null) {
            copyOut(packet);
        }
        readEnd = failure == null ? readEnd : readPosition;
        advance();
    }

    private void copyOut(Packet packet) {
        if (seek(packet.position, packet.length) > 0) {
            spoil(Failures.ofCopy(Copy.WRITE, target(), packet.local().segment(), packet.offset, packet.length));
        }
    }

    /**
     * Tells the sender that its buffers are no longer read, or with {@link PacketType#READ_NACK} that they will not be.
     */
    protected final void answerSources(PacketType answer) {
        Header header = channel().header(answer);
        header.sendId = sendId;
        header.receiveId = id;
        channel().transmitQueue.reply(header);
    }

    /** Keeps the sources of a request, which must be its whole length. */
    protected final void keepSources(Header request) {
        if (request.sources.totalLength() != request.length || !local.has(Features.RDMA_READ)) {
            throw new MalformedPacket("its sources are not its " + request.length + " bytes, or cannot be read");
        }
        sources.ranges.set(request.sources);
    }
}
