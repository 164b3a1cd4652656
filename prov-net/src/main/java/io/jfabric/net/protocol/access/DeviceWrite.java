package io.jfabric.net.protocol.access;

import static java.util.Objects.requireNonNull;

import io.jfabric.core.Copy;
import io.jfabric.core.Failures;
import io.jfabric.core.Flags;
import io.jfabric.core.Operation;
import io.jfabric.core.TransportHost;
import io.jfabric.hmem.IoCursor;
import io.jfabric.net.device.Request;
import io.jfabric.net.protocol.memory.RegistrationCache;
import io.jfabric.net.protocol.peer.Flow;
import io.jfabric.net.protocol.peer.FlowTable;
import io.jfabric.net.protocol.peer.LocalSide;
import io.jfabric.net.protocol.peer.Packet;
import io.jfabric.net.protocol.transfer.RangeCursor;
import io.jfabric.net.protocol.transfer.Requests;
import org.jspecify.annotations.Nullable;

/**
 * A write by the device's own RDMA: straight from a buffer that can be registered, and otherwise by way of packets'
 * buffers.
 */
public final class DeviceWrite extends Flow {
    private final TransportHost host;
    private final LocalSide local;
    private final RegistrationCache localBuffers;
    private final RangeCursor target = new RangeCursor();
    private @Nullable Operation operation;

    /** Makes a flow for a pool. */
    public DeviceWrite(
            FlowTable.Pool<DeviceWrite> pool, TransportHost host, LocalSide local, RegistrationCache localBuffers) {
        super(pool);
        this.host = host;
        this.local = local;
        this.localBuffers = localBuffers;
    }

    /** Tells whether a write is one request, as an inject must be, and one whose data is to mean all of it. */
    public static boolean takesOneRequest(Operation write, LocalSide local, RegistrationCache localBuffers) {
        if (write.oneSided().rangeCount() > 1 || write.messageSize > local.maxRdmaSize) {
            return false;
        }
        if (write.messageSize <= local.packetSize) {
            return true;
        }
        return write.buffers.bufferCount() == 1 && localBuffers.covers(write.buffers.memory(0));
    }

    /** Starts a write. */
    public void start(Operation write) {
        operation = write;
        own(write);
        Requests.forDevice(write.oneSided(), target.ranges);
        if (emit()) {
            channel().schedule(this);
        }
        settle();
    }

    @Override
    public boolean emit() {
        Operation write = requireNonNull(operation);
        IoCursor source = write.buffers;
        long run = Math.min(target.seek(source.position()).run(), local.maxRdmaSize);
        Packet packet = channel().transmitQueue.take(this);
        boolean copies = write.is(Flags.COPY)
                || (run <= local.packetSize && (run <= local.tuning.copyLimit() || source.currentRun() < run));
        RegistrationCache.Entry lease = copies ? null : localBuffers.acquire(source.currentMemory());
        int length = (int) Math.min(run, lease == null ? local.packetSize : source.currentRun());
        packet.aim(Request.Kind.WRITE, target.address(), target.key(), length);
        packet.promised = write.is(Flags.INJECT);
        packet.hasData = write.is(Flags.REMOTE_DATA);
        packet.data = write.data;
        if (lease != null) {
            packet.lease = lease;
            packet.local = lease.registration();
            packet.offset = source.currentOffset();
            source.seek(source.position() + length);
        } else if (!copy(source, packet)) {
            channel().transmitQueue.release(packet);
            return false;
        }
        channel().transmitQueue.post(packet);
        if (source.remaining() == 0) {
            end(null);
        }
        return !isOver();
    }

    private boolean copy(IoCursor source, Packet packet) {
        spoil(Failures.ofCopy(Copy.READ, source, packet.memory(), packet.start, packet.length));
        if (failure != null) {
            end(null);
        }
        return failure == null;
    }

    @Override
    protected void conclude() {
        host.endSend(requireNonNull(operation), failure);
    }
}
