package io.jfabric.provider.endpoint;

import io.jfabric.AtomicOperator;
import io.jfabric.Datatype;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import io.jfabric.os.MappedFiles;
import io.jfabric.os.Window;
import io.jfabric.provider.Flags;
import io.jfabric.provider.MappedRegion;
import io.jfabric.provider.OneSided;
import io.jfabric.provider.Operation;
import io.jfabric.provider.Transport;
import io.jfabric.provider.TransportHost;
import io.jfabric.provider.atomic.Elements;
import io.jfabric.provider.operation.PeerState;
import java.util.function.Consumer;
import java.util.function.Function;

/** The endpoint of every provider, which adds the posts of atomics. What differs between providers is its transport. */
public final class RdmEndpoint extends RmaEndpoint {
    private static final long UPDATE = Flags.ATOMIC | Flags.WRITE;
    private static final long FETCH = Flags.ATOMIC | Flags.READ;
    private static final long COMPARE = FETCH | Flags.COMPARE;

    private final Consumer<RdmEndpoint> onClose;

    /** Opens an endpoint. The caller binds it to all that the setup names, and unbinds it in {@code onClose}. */
    public RdmEndpoint(
            EndpointSetup setup, Function<TransportHost, Transport> transports, Consumer<RdmEndpoint> onClose) {
        super(setup, transports);
        this.onClose = onClose;
    }

    @Override
    void closed() {
        onClose.accept(this);
    }

    @Override
    public boolean tryAtomic(
            Peer peer,
            RemoteRegion target,
            long at,
            Datatype type,
            AtomicOperator operator,
            long operand,
            long context) {
        return atomic(UPDATE, peer, target, at, type, operator, operand, 0, Memory.NONE, 0, context);
    }

    @Override
    public boolean tryInjectAtomic(
            Peer peer, RemoteRegion target, long at, Datatype type, AtomicOperator operator, long operand) {
        return atomic(UPDATE | Flags.INJECTED, peer, target, at, type, operator, operand, 0, Memory.NONE, 0, 0);
    }

    @Override
    public boolean tryFetchAtomic(
            Peer peer,
            RemoteRegion target,
            long at,
            Datatype type,
            AtomicOperator operator,
            long operand,
            Memory result,
            long resultOffset,
            long context) {
        return atomic(FETCH, peer, target, at, type, operator, operand, 0, result, resultOffset, context);
    }

    @Override
    public boolean tryCompareAtomic(
            Peer peer,
            RemoteRegion target,
            long at,
            Datatype type,
            AtomicOperator operator,
            long operand,
            long compare,
            Memory result,
            long resultOffset,
            long context) {
        return atomic(COMPARE, peer, target, at, type, operator, operand, compare, result, resultOffset, context);
    }

    private boolean atomic(
            long kind,
            Peer peer,
            RemoteRegion target,
            long at,
            Datatype type,
            AtomicOperator operator,
            long operand,
            long compare,
            Memory result,
            long resultOffset,
            long context) {
        guard.enter();
        try {
            int size = type.byteSize();
            int resultSize = (kind & Flags.READ) != 0 ? size : 0;
            checks.checkOutgoing(kind, result, resultOffset, resultSize);
            PostChecks.checkOperator(kind, type, operator);
            PostChecks.checkRemote(kind, operator, target, at, size);
            PostChecks.checkAligned(type, target, at, size);
            PeerState remote = peerTable.of(peer);
            MappedRegion direct = result.isDevice() ? null : mappedRegion(remote, target);
            if (direct != null) {
                if (resultSize > 0) {
                    Elements.set(
                            result.segment(), resultOffset, type, 0); // throws now, not after the target has changed
                }
                long former = Elements.update(Window.MEMORY, direct.address + at, type, operator, operand, compare);
                if (resultSize > 0) {
                    Elements.set(result.segment(), resultOffset, type, former);
                    MappedFiles.check(result.segment());
                }
                return endDirect(kind | transmitDefaults, context, size, direct);
            }
            Operation atomic = open(kind | transmitDefaults, remote, target, at, size, context);
            OneSided parts = atomic.oneSided();
            parts.type = type;
            parts.operator = operator;
            parts.setScalars(atomic, operand, compare);
            parts.results.add(result, resultOffset, resultSize);
            return submit(atomic);
        } finally {
            leave();
        }
    }

    @Override
    public boolean tryAtomic(Transfer transfer) {
        return post(UPDATE, transfer);
    }

    @Override
    public boolean tryInjectAtomic(Transfer transfer) {
        return post(UPDATE | Flags.INJECTED, transfer);
    }

    @Override
    public boolean tryFetchAtomic(Transfer transfer) {
        return post(FETCH, transfer);
    }

    @Override
    public boolean tryCompareAtomic(Transfer transfer) {
        return post(COMPARE, transfer);
    }
}
