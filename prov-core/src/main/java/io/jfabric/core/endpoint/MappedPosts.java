package io.jfabric.core.endpoint;

import static java.util.Objects.requireNonNull;

import io.jfabric.AtomicOperator;
import io.jfabric.Datatype;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteRegion;
import io.jfabric.core.Flags;
import io.jfabric.core.MappedRegion;
import io.jfabric.core.Meter;
import io.jfabric.core.Region;
import io.jfabric.core.Verdict;
import io.jfabric.core.access.AccessOrder;
import io.jfabric.core.atomic.Elements;
import io.jfabric.core.completion.Guard;
import io.jfabric.core.operation.CompletionWriter;
import io.jfabric.core.operation.DefaultPeerState;
import io.jfabric.core.operation.PeerTable;
import io.jfabric.core.peer.TablePeer;
import io.jfabric.hmem.IoCursor;
import io.jfabric.os.MappedFiles;
import org.jspecify.annotations.Nullable;

/**
 * The short path of reads, writes and atomics on regions that are mapped in this process: the access runs within its
 * post. Each method returns {@code false}, with nothing done, if the access must be left to {@link TransmitPosts}.
 */
final class MappedPosts {
    private final Guard guard;
    private final PostChecks checks;
    private final PeerTable peers;
    private final CompletionWriter writer;
    private final AccessOrder order;
    private final long defaults;

    // Accesses to one region mostly come in runs, which skip the search for its mapping.
    private @Nullable TablePeer favouritePeer;
    private @Nullable DefaultPeerState favouriteState;
    private @Nullable MappedRegion favourite;
    private long lastKey;

    MappedPosts(
            Guard guard,
            PostChecks checks,
            PeerTable peers,
            CompletionWriter writer,
            AccessOrder order,
            long defaults) {
        this.guard = guard;
        this.checks = checks;
        this.peers = peers;
        this.writer = writer;
        this.order = order;
        this.defaults = defaults;
    }

    private static boolean isMappable(RemoteRegion region) {
        return (region.traits() & Region.MAPPABLE) != 0;
    }

    /** Returns the mapping of a region if an access may be made in it now, overtaking none; or {@code null}. */
    @SuppressWarnings("ReferenceEquality")
    private @Nullable MappedRegion mappingOf(Peer peer, RemoteRegion region) {
        MappedRegion mapping = favourite;
        TablePeer entry = favouritePeer;
        if (mapping == null || entry == null || entry != peer || entry.isRemoved() || !mapping.isKnownAs(region)) {
            return search(peer, region);
        }
        return requireNonNull(favouriteState).hasNoAccesses() && mapping.isOwnerOpen() ? mapping : null;
    }

    private @Nullable MappedRegion search(Peer peer, RemoteRegion region) {
        DefaultPeerState state = peers.of(peer);
        MappedRegion mapping = state.mappingOf(region);
        if (mapping != null && region.key() == lastKey) { // only then, since storing a reference can cost a full fence
            favourite = mapping;
            favouritePeer = (TablePeer) peer;
            favouriteState = state;
        }
        lastKey = region.key();
        return mapping != null && state.hasNoAccesses() && mapping.isOwnerOpen() ? mapping : null;
    }

    boolean tryWrite(
            long kind, Peer to, RemoteRegion target, long at, Memory memory, long offset, long count, long context) {
        if (!isMappable(target)) {
            return false;
        }
        guard.enter();
        try {
            checks.checkBeforeCopy(kind, memory, offset, count);
            MappedRegion mapping = mappingOf(to, target);
            long flags = kind | defaults;
            if (mapping == null || !mapping.canWrite(at, count) || !writer.canTransmit(flags)) {
                return false;
            }
            order.beforeWrite();
            IoCursor.read(memory, offset, mapping.segment(), mapping.offsetOf(at), count);
            if ((flags & Flags.DELIVERY) != 0) {
                order.fence();
            }
            return end(flags, context, count, mapping, mapping.writes);
        } finally {
            guard.leave();
        }
    }

    boolean tryRead(
            long kind, Peer from, RemoteRegion source, long at, Memory memory, long offset, long count, long context) {
        if (!isMappable(source)) {
            return false;
        }
        guard.enter();
        try {
            checks.checkBeforeCopy(kind, memory, offset, count);
            MappedRegion mapping = mappingOf(from, source);
            long flags = kind | defaults;
            if (mapping == null || !mapping.canRead(at, count) || memory.isReadOnly() || !writer.canTransmit(flags)) {
                return false;
            }
            order.beforeRead();
            IoCursor.write(mapping.segment(), mapping.offsetOf(at), memory, offset, count);
            return end(flags, context, count, mapping, mapping.reads);
        } finally {
            guard.leave();
        }
    }

    boolean tryAtomic(
            long kind,
            Peer to,
            RemoteRegion target,
            long at,
            Datatype type,
            AtomicOperator operator,
            long operand,
            long compare,
            Memory result,
            long resultOffset,
            long context) {
        if (!isMappable(target) || result.isDevice()) {
            return false;
        }
        guard.enter();
        try {
            int size = type.byteSize();
            checks.checkAtomic(kind, target, at, type, operator, result, resultOffset);
            MappedRegion mapping = mappingOf(to, target);
            long flags = kind | defaults;
            if (mapping == null || !writer.canTransmit(flags)) {
                return false;
            }
            boolean fetches = (kind & Flags.READ) != 0;
            if (fetches && !result.segment().isAccessibleBy(Thread.currentThread())) {
                throw new WrongThreadException("the result is confined to another thread"); // before the target changes
            }
            order.beforeRead();
            long former = Elements.update(mapping.segment(), mapping.offsetOf(at), type, operator, operand, compare);
            if (fetches) {
                Elements.set(result.segment(), resultOffset, size, former);
                MappedFiles.check(result.segment());
            }
            return end(flags, context, size, mapping, fetches ? mapping.reads : mapping.writes);
        } finally {
            guard.leave();
        }
    }

    private boolean end(long flags, long context, long byteCount, MappedRegion mapping, Meter meter) {
        meter.add(byteCount);
        writer.outgoing(flags, context, byteCount, 0, mapping.isRevoked() ? Verdict.NO_KEY.failure() : null);
        return true;
    }
}
