package io.jfabric.provider.endpoint;

import io.jfabric.AtomicOperator;
import io.jfabric.Counted;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.Peer;
import io.jfabric.Ranges;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import io.jfabric.hmem.IoCursor;
import io.jfabric.os.Window;
import io.jfabric.provider.Flags;
import io.jfabric.provider.MappedRegion;
import io.jfabric.provider.OneSided;
import io.jfabric.provider.Operation;
import io.jfabric.provider.Region;
import io.jfabric.provider.Transport;
import io.jfabric.provider.TransportHost;
import io.jfabric.provider.Verdict;
import io.jfabric.provider.operation.PeerState;
import java.lang.invoke.VarHandle;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The sharing of regions, and the posts of reads and writes. */
abstract class RmaEndpoint extends MessageEndpoint {
    private static final long WRITE = Flags.RMA | Flags.WRITE;
    private static final long READ = Flags.RMA | Flags.READ;

    /** What the checks take for the operator of an access that is no atomic. */
    private static final AtomicOperator NONE = AtomicOperator.READ;

    RmaEndpoint(EndpointSetup setup, Function<TransportHost, Transport> transports) {
        super(setup, transports);
    }

    @Override
    public final RemoteRegion share(MemoryRegion memory, RemoteAccess... kinds) {
        Set<RemoteAccess> access = Set.copyOf(List.of(kinds));
        guard.enter();
        try {
            checks.checkShare(memory, access);
            if (!(memory instanceof Region region) || !region.belongsTo(setup.domain())) {
                throw new IllegalArgumentException("the region belongs to another domain");
            }
            RemoteRegion terms = shares.termsOf(region, access);
            if (terms == null) {
                terms = transport.termsFor(region, access, traitsOf(region));
                shares.add(region, terms);
            }
            return terms;
        } finally {
            guard.exit();
        }
    }

    private byte traitsOf(Region region) {
        boolean counted = setup.counters().containsKey(Counted.REMOTE_READ)
                || setup.counters().containsKey(Counted.REMOTE_WRITE);
        return (byte) ((counted ? Region.COUNTED : region.isMappable() ? Region.MAPPABLE : 0)
                | (region.isDevice() ? Region.ON_DEVICE : 0));
    }

    @Override
    public final boolean tryWrite(
            Peer peer,
            RemoteRegion target,
            long targetOffset,
            Memory memory,
            long byteOffset,
            long byteCount,
            long context) {
        return write(WRITE, peer, target, targetOffset, memory, byteOffset, byteCount, context);
    }

    @Override
    public final boolean tryInjectWrite(
            Peer peer, RemoteRegion target, long targetOffset, Memory memory, long byteOffset, long byteCount) {
        return write(WRITE | Flags.INJECTED, peer, target, targetOffset, memory, byteOffset, byteCount, 0);
    }

    private boolean write(
            long kind, Peer peer, RemoteRegion target, long at, Memory memory, long offset, long count, long context) {
        guard.enter();
        try {
            checks.checkOutgoing(kind, memory, offset, count);
            PostChecks.checkRemote(kind, NONE, target, at, count);
            PeerState remote = peerTable.of(peer);
            long flags = kind | transmitDefaults;
            MappedRegion direct = mappedRegion(remote, target);
            if (direct == null) {
                return ((kind & Flags.INJECT) != 0 && tryWriteNow(flags, remote, target, at, memory, offset, count))
                        || post(flags, remote, target, at, memory, offset, count, context);
            }
            VarHandle.releaseFence(); // earlier accesses come first
            IoCursor.read(memory, offset, Window.MEMORY, direct.address + at, count);
            if ((flags & Flags.DELIVERY) != 0) {
                VarHandle.fullFence();
            }
            return endDirect(flags, context, count, direct);
        } finally {
            leave();
        }
    }

    private boolean tryWriteNow(
            long flags, PeerState remote, RemoteRegion region, long at, Memory memory, long offset, long count) {
        return remote.owns(region)
                && !remote.isFenced()
                && !operations.isTransmitQueueFull()
                && remote.route().tryWriteNow(flags, region, at, memory, offset, count);
    }

    @Override
    public final boolean tryRead(
            Peer peer, RemoteRegion source, long at, Memory memory, long offset, long count, long context) {
        guard.enter();
        try {
            checks.checkOutgoing(READ, memory, offset, count);
            PostChecks.checkRemote(READ, NONE, source, at, count);
            PeerState remote = peerTable.of(peer);
            MappedRegion direct = mappedRegion(remote, source);
            if (direct == null) {
                return post(READ | transmitDefaults, remote, source, at, memory, offset, count, context);
            }
            IoCursor.write(Window.MEMORY, direct.address + at, memory, offset, count);
            return endDirect(READ | transmitDefaults, context, count, direct);
        } finally {
            leave();
        }
    }

    /** Returns the mapping in which an access can be made within its post, or {@code null}. */
    final @Nullable MappedRegion mappedRegion(PeerState remote, RemoteRegion region) {
        return operations.isTransmitQueueFull() ? null : remote.mappedRegion(region);
    }

    final boolean endDirect(long flags, long context, long byteCount, MappedRegion direct) {
        mappedAccesses.add(byteCount);
        operations.endSendAtOnce(flags, context, byteCount, 0, direct.isRevoked() ? Verdict.NO_KEY.failure() : null);
        return true;
    }

    private boolean post(
            long flags,
            PeerState remote,
            RemoteRegion region,
            long at,
            Memory memory,
            long offset,
            long count,
            long context) {
        Operation access = open(flags, remote, region, at, count, context);
        access.buffers.add(memory, offset, count);
        return submit(access);
    }

    final Operation open(long flags, PeerState remote, RemoteRegion region, long at, long count, long context) {
        PostChecks.checkOwner(remote, region);
        Operation access = operations.open(flags, remote, 0, context);
        access.messageSize = count;
        access.oneSided().addRange(region, at, count);
        return access;
    }

    final boolean submit(Operation access) {
        return dispatcher.trySubmit(access) || refuse();
    }

    @Override
    public final boolean tryWrite(Transfer transfer) {
        return post(WRITE, transfer);
    }

    @Override
    public final boolean tryInjectWrite(Transfer transfer) {
        return post(WRITE | Flags.INJECTED, transfer);
    }

    @Override
    public final boolean tryRead(Transfer transfer) {
        return post(READ, transfer);
    }

    /** Posts a read, write or atomic. */
    final boolean post(long kind, Transfer transfer) {
        guard.enter();
        try {
            long flags = checks.checkAccess(kind, transmitDefaults, transfer);
            PeerState remote = peerTable.of(PostChecks.destination(transfer));
            Ranges<RemoteRegion> ranges = transfer.remotes();
            for (int i = 0; i < ranges.size(); i++) {
                PostChecks.checkOwner(remote, ranges.get(i));
            }
            Operation access = operations.open(flags, remote, 0, transfer.context());
            access.messageSize = ranges.totalBytes();
            access.data = transfer.data();
            describe(access, transfer);
            return submit(access);
        } finally {
            leave();
        }
    }

    private static void describe(Operation access, Transfer transfer) {
        OneSided parts = access.oneSided();
        Ranges<RemoteRegion> ranges = transfer.remotes();
        for (int i = 0; i < ranges.size(); i++) {
            parts.addRange(ranges.get(i), ranges.byteOffset(i), ranges.byteCount(i));
        }
        if (!access.is(Flags.ATOMIC) || transfer.operator() != AtomicOperator.READ) {
            access.buffers.addAll(transfer.buffers());
        }
        if (access.is(Flags.ATOMIC)) {
            parts.type = transfer.datatype();
            parts.operator = transfer.operator();
        }
        if (access.is(Flags.ATOMIC | Flags.READ)) {
            parts.results.addAll(transfer.results());
        }
        if (access.is(Flags.COMPARE)) {
            parts.compares.addAll(transfer.compares());
        }
    }
}
