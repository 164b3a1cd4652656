package io.jfabric.shm.receive;

import io.jfabric.hmem.IoCursor;
import io.jfabric.hmem.IpcCache;
import io.jfabric.os.Window;
import io.jfabric.shm.layout.RegionFile;
import io.jfabric.shm.layout.RendezvousPayload;
import io.jfabric.shm.layout.ShmLink;
import io.jfabric.shm.ring.ProtocolViolation;
import io.jfabric.shm.ring.RingReader;
import io.jfabric.shm.socket.Incoming;
import io.jfabric.shm.socket.MappedRegions;

/** Copies a rendezvous message straight out of the sender's memory, with no help from the sender. */
final class SenderMemory {
    /** How a message can be read. */
    enum Access {
        /** Not directly. */
        NONE,
        /** Not yet: a region has been asked for. */
        AWAITED,
        /** With a system call, for some or all of it. */
        PULL,
        /** With plain loads, or by the device. */
        MAPPED
    }

    private final ShmLink link;
    private final MappedRegions regions;
    private final Puller puller;
    private final IpcCache deviceImports;
    private final int pid;

    SenderMemory(Incoming connection, Puller puller, IpcCache deviceImports) {
        this.deviceImports = deviceImports;
        this.pid = connection.pid();
        this.link = connection.link();
        this.regions = connection.regions;
        this.puller = puller;
    }

    boolean canPull() {
        return puller.isUsable();
    }

    Access accessTo(RendezvousPayload message, IoCursor target) {
        if (message.sourceCount() == 0 || !link.isStillEpoch(message.epoch())) {
            return Access.NONE;
        }
        if (message.isOnDevice()) {
            return target.deviceBufferCount() == target.bufferCount() ? Access.MAPPED : Access.NONE;
        }
        Access access = Access.MAPPED;
        for (int i = 0; i < message.sourceCount(); i++) {
            if (message.key(i) == RendezvousPayload.NO_REGION) {
                access = Access.PULL;
            } else if (addressOf(message.key(i), message.start(i), message.byteCount(i)) == RingReader.NONE) {
                return regions.isComing(message.key(i)) ? Access.AWAITED : Access.NONE;
            }
        }
        return access == Access.PULL && !(puller.isUsable() && target.deviceBufferCount() == 0) ? Access.NONE : access;
    }

    /** Returns the address of a range of a region, or {@link RingReader#NONE} if that is not mapped. */
    private long addressOf(long key, long byteOffset, long byteCount) {
        MappedRegions.Grant grant = regions.find(key);
        if (grant == null || grant.file() == null) {
            return RingReader.NONE;
        }
        if ((byteOffset | byteCount) < 0 || byteOffset > grant.byteSize() - byteCount) {
            throw new ProtocolViolation("a message lies outside its region");
        }
        return grant.file().address() + RegionFile.dataOffset() + byteOffset;
    }

    /** Fills the target up to a position, and returns {@code false} if what it wrote there cannot be trusted. */
    boolean read(RendezvousPayload message, IoCursor target, long goal) {
        long sourceStart = 0;
        for (int i = 0; target.position() < goal; i++) {
            long sourceEnd = sourceStart + message.byteCount(i);
            long count = Math.min(goal, sourceEnd) - target.position();
            if (count > 0 && !readSource(message, i, target.position() - sourceStart, target, count)) {
                return false;
            }
            sourceStart = sourceEnd;
        }
        return link.isStillEpoch(message.epoch());
    }

    private boolean readSource(RendezvousPayload message, int source, long skip, IoCursor target, long count) {
        if (message.isOnDevice()) {
            return deviceImports.read(
                    message.handles(), (long) source * IpcCache.HANDLE_BYTES, pid, skip, target, count);
        }
        long key = message.key(source);
        long from = message.start(source) + skip;
        if (key == RendezvousPayload.NO_REGION) {
            return puller.pull(from, target, count);
        }
        long address = addressOf(key, from, count);
        if (address == RingReader.NONE) {
            return false;
        }
        target.write(Window.MEMORY, address, count);
        return true;
    }
}
