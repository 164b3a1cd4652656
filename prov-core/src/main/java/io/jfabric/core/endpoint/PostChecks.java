package io.jfabric.core.endpoint;

import io.jfabric.AtomicOperator;
import io.jfabric.Capability;
import io.jfabric.CompletionLevel;
import io.jfabric.Datatype;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.Peer;
import io.jfabric.Ranges;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import io.jfabric.TransferFlag;
import io.jfabric.core.Flags;
import io.jfabric.core.atomic.Arithmetic;
import io.jfabric.core.operation.DefaultPeerState;
import io.jfabric.hmem.IoCursor;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Refuses the mistakes of a caller, before anything is posted. */
final class PostChecks {
    private static final Map<Capability, Long> CAPABILITIES = new EnumMap<>(Map.of(
            Capability.MSG,
            Flags.MESSAGE,
            Capability.TAGGED,
            Flags.TAGGED,
            Capability.RMA,
            Flags.RMA,
            Capability.ATOMIC,
            Flags.ATOMIC,
            Capability.SEND,
            Flags.SEND,
            Capability.RECV,
            Flags.RECEIVE,
            Capability.READ,
            Flags.READ,
            Capability.WRITE,
            Flags.WRITE,
            Capability.FENCE,
            Flags.FENCE,
            Capability.MULTI_RECV,
            Flags.RELEASE));

    private final Info info;
    private final @Nullable Thread progressThread;
    private final long injectSize;
    private final long taggedInjectSize;
    private final long rmaInjectSize;
    private final long atomicInjectSize;
    private final long messageSize;
    private final long smallestLimit;
    private final long atomicSize;
    private final long iovCount;
    private final long remoteIovCount;
    private final long dataSize;
    private final boolean directedReceives;
    private final boolean deviceMemory;

    /** The {@link Flags} whose capabilities the endpoint lacks; all of them once it is closed. */
    private long forbidden;

    /** The same, or all of them if each buffer must be checked for a progress thread. */
    private long unusual;

    private volatile boolean closed;

    PostChecks(Info info, @Nullable Thread progressThread) {
        this.info = info;
        this.progressThread = progressThread;
        injectSize = info.limit(Limit.INJECT_SIZE);
        taggedInjectSize = info.limit(Limit.TAGGED_INJECT_SIZE);
        rmaInjectSize = info.limit(Limit.RMA_INJECT_SIZE);
        atomicInjectSize = info.limit(Limit.ATOMIC_INJECT_SIZE);
        messageSize = info.limit(Limit.MESSAGE_SIZE);
        atomicSize = info.limit(Limit.ATOMIC_SIZE);
        iovCount = info.limit(Limit.IOV_COUNT);
        remoteIovCount = info.limit(Limit.REMOTE_IOV_COUNT);
        dataSize = info.limit(Limit.DATA_SIZE);
        directedReceives = info.has(Capability.DIRECTED_RECV);
        deviceMemory = info.has(Capability.HMEM);
        CAPABILITIES.forEach((capability, bit) -> forbidden |= info.has(capability) ? 0 : bit);
        unusual = progressThread == null ? forbidden : -1;
        smallestLimit = Math.min(Math.min(injectSize, taggedInjectSize), Math.min(rmaInjectSize, messageSize));
    }

    boolean isClosed() {
        return closed;
    }

    /** Tells the same as {@link #isClosed}, at less cost, to a caller that holds the guard. */
    boolean isOpen() {
        return forbidden != -1;
    }

    void close() {
        closed = true;
        forbidden = -1;
        unusual = -1;
    }

    void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the endpoint is closed");
        }
    }

    /**
     * Does the part of {@link #checkOutgoing} that copying the buffer would not do: a segment checks its own range and
     * arena. A post that does not copy at once must still make the full check.
     */
    void checkBeforeCopy(long kind, Memory memory, long byteOffset, long byteCount) {
        if ((kind & unusual) != 0 || byteCount <= 0 || byteCount > smallestLimit || !IoCursor.checksItself(memory)) {
            checkOutgoing(kind, memory, byteOffset, byteCount);
        }
    }

    /** Checks the local side of a short form. */
    void checkOutgoing(long kind, Memory memory, long byteOffset, long byteCount) {
        checkAllowed(kind);
        IoCursor.checkRange(byteOffset, byteCount, memory.byteSize());
        checkUsable(memory, (kind & Flags.READ) != 0);
        checkSize(kind, byteCount);
    }

    /** Checks the local side of a transfer, and returns the flags of its operation. */
    long checkOutgoing(long kind, long defaults, Transfer transfer) {
        CompletionLevel level = transfer.level();
        long flags = kind
                | selected(level == null ? defaults : (defaults & Flags.SILENT) | Flags.of(level), transfer)
                | flag(transfer, TransferFlag.INJECT, Flags.COPY)
                | flag(transfer, TransferFlag.FENCE, Flags.FENCE)
                | flag(transfer, TransferFlag.MORE, Flags.MORE)
                | (transfer.hasData() ? Flags.REMOTE_DATA : 0);
        checkAllowed(flags);
        checkBuffers(transfer.buffers(), (kind & (Flags.RMA | Flags.READ)) == (Flags.RMA | Flags.READ));
        checkSize(flags, transfer.byteCount());
        if (transfer.hasData() && (kind & (Flags.READ | Flags.ATOMIC)) != 0) {
            throw new IllegalArgumentException("only a send or a write can have remote completion data");
        }
        if (transfer.hasData() && dataSize < Long.BYTES && transfer.data() >>> (Byte.SIZE * dataSize) != 0) {
            throw new IllegalArgumentException("the remote completion data is wider than " + dataSize + " bytes");
        }
        return (kind & (Flags.RMA | Flags.READ)) == (Flags.RMA | Flags.READ) ? flags & ~Flags.COPY : flags;
    }

    private static long flag(Transfer transfer, TransferFlag flag, long bit) {
        return (transfer.flags() & flag.bit()) != 0 ? bit : 0;
    }

    private static long selected(long defaults, Transfer transfer) {
        return defaults & ~flag(transfer, TransferFlag.COMPLETION, Flags.SILENT);
    }

    /** Checks an atomic on one element. */
    void checkAtomic(
            long kind,
            RemoteRegion target,
            long at,
            Datatype type,
            AtomicOperator operator,
            Memory result,
            long resultOffset) {
        int size = type.byteSize();
        checkOutgoing(kind, result, resultOffset, (kind & Flags.READ) != 0 ? size : 0);
        checkOperator(kind, type, operator);
        checkRemote(kind, operator, target, at, size);
        checkAligned(type, target, at, size);
    }

    /** Checks a read, write or atomic, and returns the flags of its operation. */
    long checkAccess(long kind, long defaults, Transfer transfer) {
        long flags = checkOutgoing(kind, defaults, transfer);
        Ranges<RemoteRegion> ranges = transfer.remotes();
        if (ranges.size() == 0 || ranges.size() > remoteIovCount) {
            throw new IllegalArgumentException(
                    "the transfer has " + ranges.size() + " remote ranges: it needs 1 to " + remoteIovCount);
        }
        boolean atomic = (kind & Flags.ATOMIC) != 0;
        for (int i = 0; i < ranges.size(); i++) {
            checkRemote(kind, transfer.operator(), ranges.get(i), ranges.byteOffset(i), ranges.byteCount(i));
            checkAligned(
                    atomic ? transfer.datatype() : Datatype.UINT8,
                    ranges.get(i),
                    ranges.byteOffset(i),
                    ranges.byteCount(i));
        }
        checkSize(flags, ranges.totalBytes());
        if (!atomic || transfer.operator() != AtomicOperator.READ) {
            checkLength("buffers", transfer.buffers(), ranges);
        }
        if (atomic) {
            checkOperator(kind, transfer.datatype(), transfer.operator());
        }
        if (atomic && (kind & Flags.READ) != 0) {
            checkBuffers(transfer.results(), true);
            checkLength("results", transfer.results(), ranges);
        }
        if ((kind & Flags.COMPARE) != 0) {
            checkBuffers(transfer.compares(), false);
            checkLength("compared values", transfer.compares(), ranges);
        }
        return flags;
    }

    private static void checkLength(String what, Ranges<Memory> local, Ranges<RemoteRegion> remote) {
        if (local.totalBytes() != remote.totalBytes()) {
            throw new IllegalArgumentException("the " + what + " have " + local.totalBytes()
                    + " bytes, and the remote ranges " + remote.totalBytes());
        }
    }

    static void checkRemote(long kind, AtomicOperator operator, RemoteRegion region, long offset, long count) {
        IoCursor.checkRange(offset, count, region.byteSize());
        if (!Flags.isAllowed(kind, operator, region)) {
            throw new IllegalArgumentException("the operation is not allowed by " + region);
        }
    }

    static void checkOwner(DefaultPeerState peer, RemoteRegion region) {
        if (!peer.owns(region)) {
            throw new IllegalArgumentException(region + " does not belong to the peer, " + peer);
        }
    }

    private static void checkOperator(long kind, Datatype type, AtomicOperator operator) {
        if (operator == AtomicOperator.SUM
                ? (kind & Flags.COMPARE) != 0 || Arithmetic.isHalf(type)
                : !Arithmetic.isValid(Flags.form(kind), type, operator)) {
            throw new IllegalArgumentException(
                    "there is no " + Flags.form(kind) + " atomic " + operator + " on " + type);
        }
    }

    private static void checkAligned(Datatype type, RemoteRegion region, long offset, long count) {
        if ((((region.baseAddress() + offset) | count) & (type.byteSize() - 1)) != 0) {
            throw new IllegalArgumentException(
                    "the " + count + " bytes at " + offset + " are not aligned elements of " + type);
        }
    }

    static Peer destination(Transfer transfer) {
        Peer peer = transfer.peer();
        if (peer == null) {
            throw new IllegalArgumentException("the transfer has no peer");
        }
        return peer;
    }

    void checkShare(MemoryRegion region, Set<RemoteAccess> access) {
        checkOpen();
        if (access.isEmpty()) {
            throw new IllegalArgumentException("say which access peers are to have");
        }
        for (RemoteAccess kind : access) {
            Capability needed = kind == RemoteAccess.READ ? Capability.REMOTE_READ : Capability.REMOTE_WRITE;
            if (!info.has(needed)) {
                throw lacks(needed);
            }
        }
        checkUsable(region, access.contains(RemoteAccess.WRITE));
    }

    void checkReceive(long kind, @Nullable Peer peer, Memory memory, long byteOffset, long byteCount) {
        checkAllowed(kind);
        checkDirection(peer);
        IoCursor.checkRange(byteOffset, byteCount, memory.byteSize());
        checkUsable(memory, true);
    }

    /** Checks a receive, and returns the flags of its operation. */
    long checkReceive(long kind, long defaults, @Nullable Peer peer, Transfer transfer) {
        long flags = kind | selected(defaults, transfer) | flag(transfer, TransferFlag.MULTI_RECEIVE, Flags.RELEASE);
        checkAllowed(flags);
        checkDirection(peer);
        checkBuffers(transfer.buffers(), true);
        if ((flags & Flags.RELEASE) != 0 && (transfer.buffers().size() != 1 || transfer.byteCount() == 0)) {
            throw new IllegalArgumentException("a multi-receive needs exactly one buffer, which is not empty");
        }
        return flags;
    }

    private void checkAllowed(long flags) {
        if ((flags & forbidden) != 0) {
            throw notAllowed(flags & forbidden);
        }
    }

    private IllegalStateException notAllowed(long missing) {
        checkOpen();
        return lacks(CAPABILITIES.entrySet().stream()
                .filter(entry -> (entry.getValue() & missing) != 0)
                .findFirst()
                .orElseThrow()
                .getKey());
    }

    private static IllegalStateException lacks(Capability capability) {
        return new IllegalStateException("the endpoint lacks " + capability + "; ask for it in the hints");
    }

    private void checkDirection(@Nullable Peer peer) {
        if (peer != null && !directedReceives) {
            throw lacks(Capability.DIRECTED_RECV);
        }
    }

    private void checkSize(long flags, long byteCount) {
        if (byteCount > sizeLimit(flags)) {
            throw tooLong(flags, byteCount);
        }
    }

    private long sizeLimit(long flags) {
        if ((flags & Flags.ATOMIC) != 0) {
            return (flags & Flags.COPY) != 0 ? atomicInjectSize : atomicSize;
        }
        if ((flags & (Flags.COPY | Flags.READ)) != Flags.COPY) {
            return messageSize;
        }
        return (flags & Flags.TAGGED) != 0 ? taggedInjectSize : (flags & Flags.RMA) != 0 ? rmaInjectSize : injectSize;
    }

    private IllegalArgumentException tooLong(long flags, long byteCount) {
        String verb = (flags & Flags.COPY) != 0 ? "inject " : "move ";
        return new IllegalArgumentException(
                "cannot " + verb + byteCount + " bytes in one operation: the limit is " + sizeLimit(flags));
    }

    private void checkBuffers(Ranges<Memory> buffers, boolean written) {
        if (buffers.size() > iovCount) {
            throw new IllegalArgumentException(
                    "the transfer has " + buffers.size() + " buffers: the limit is " + iovCount);
        }
        for (int i = 0; i < buffers.size(); i++) {
            checkUsable(buffers.get(i), written);
        }
    }

    private void checkUsable(Memory memory, boolean written) {
        if (!memory.isAlive()) {
            throw new IllegalStateException("the memory has been closed");
        }
        if (written && memory.isReadOnly()) {
            throw new IllegalArgumentException("the memory is read-only, and would be written");
        }
        if (memory.isDevice() || progressThread != null) {
            checkReachable(memory);
        }
    }

    private void checkReachable(Memory memory) {
        if (memory.isDevice() && !deviceMemory) {
            throw lacks(Capability.HMEM);
        }
        if (!memory.isDevice() && progressThread != null && !memory.segment().isAccessibleBy(progressThread)) {
            throw new IllegalArgumentException("automatic progress cannot use a confined segment; use a shared arena");
        }
    }
}
