package io.jfabric.core.endpoint;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.AtomicOperator;
import io.jfabric.Capability;
import io.jfabric.Datatype;
import io.jfabric.Endpoint;
import io.jfabric.EndpointOption;
import io.jfabric.Envelope;
import io.jfabric.Errno;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Statistics;
import io.jfabric.Transfer;
import io.jfabric.core.EndpointTransport;
import io.jfabric.core.Flags;
import io.jfabric.core.PeerState;
import io.jfabric.core.Region;
import io.jfabric.core.Route;
import io.jfabric.core.TransportHost;
import io.jfabric.core.access.AccessOrder;
import io.jfabric.core.completion.Guard;
import io.jfabric.core.matching.Matcher;
import io.jfabric.core.operation.CompletionWriter;
import io.jfabric.core.operation.OperationPool;
import io.jfabric.core.operation.PeerTable;
import io.jfabric.core.peer.AddressTable;
import io.jfabric.core.region.ShareTable;
import io.jfabric.core.waiting.Waitable;
import io.jfabric.os.ExitWait;
import io.jfabric.os.monitor.Monitor;
import io.jfabric.spi.Failure;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** The endpoint of every provider. It joins its parts, passes each post to one of them, and closes them. */
public final class RdmEndpoint implements Endpoint, AddressTable.User {
    private static final long SEND = Flags.SEND | Flags.MESSAGE;
    private static final long SEND_TAGGED = Flags.SEND | Flags.TAGGED;
    private static final long RECEIVE = Flags.RECEIVE | Flags.MESSAGE;
    private static final long RECEIVE_TAGGED = Flags.RECEIVE | Flags.TAGGED;
    private static final long WRITE = Flags.RMA | Flags.WRITE;
    private static final long READ = Flags.RMA | Flags.READ;
    private static final long UPDATE = Flags.ATOMIC | Flags.WRITE;
    private static final long FETCH = Flags.ATOMIC | Flags.READ;
    private static final long COMPARE = FETCH | Flags.COMPARE;

    private final ReceivePosts receives;
    private final MappedPosts mapped;
    private final TransmitPosts transmits;
    private final Sharing sharing;
    private final Withdrawals withdrawals;
    private final ProgressEngine progress;
    private final EndpointSetup setup;
    private final Guard guard;
    private final PostChecks checks;
    private final OperationPool operations;
    private final PendingReport pending;
    private final EndpointBean bean;
    private final @Nullable ExitWait exitWait;
    private final PeerTable peers;
    private final Matcher matcher;
    private final DefaultTransportHost host;
    private final EndpointTransport transport;
    private final Consumer<RdmEndpoint> onClose;

    /** Opens an endpoint, which the caller then {@linkplain #bind binds}. */
    public RdmEndpoint(
            EndpointSetup setup, Function<TransportHost, EndpointTransport> transports, Consumer<RdmEndpoint> onClose) {
        this.setup = setup;
        this.onClose = onClose;
        Info info = setup.info();
        guard = Guard.of(setup.transmitQueue(), setup.receiveQueue(), setup.waitables());
        checks = new PostChecks(
                info,
                setup.progressThread() == null ? null : setup.progressThread().thread());
        CompletionWriter writer = new CompletionWriter(
                setup.transmitQueue().entries(),
                setup.receiveQueue().entries(),
                setup.counters(),
                info.has(Capability.SOURCE_ERR));
        operations = new OperationPool(writer);
        peers = new PeerTable(setup.peers(), this::routeTo);
        matcher = new Matcher(operations, writer, setup.options().get(EndpointOption.MIN_MULTI_RECEIVE));
        PostRouter dispatcher = new PostRouter(operations, writer, info.limit(Limit.PENDING_SENDS));
        LostPeers losses = new LostPeers(operations, matcher, writer);
        ShareTable shares = new ShareTable();
        AccessOrder order = new AccessOrder();
        host = new DefaultTransportHost(guard, peers, operations, writer, matcher, losses, shares, order, setup);
        transport = transports.apply(host);
        progress = new ProgressEngine(
                guard, checks, transport, writer, dispatcher, losses, setup.receiveQueue(), this::close);
        long defaults = setup.transmitDefaults();

        mapped = new MappedPosts(guard, checks, peers, writer, order, defaults);
        transmits = new TransmitPosts(guard, checks, peers, operations, writer, dispatcher, progress, defaults);
        receives = new ReceivePosts(
                guard,
                checks,
                peers,
                operations,
                writer,
                matcher,
                losses,
                progress,
                setup.receiveDefaults(),
                info.limit(Limit.PENDING_RECEIVES));
        withdrawals = new Withdrawals(guard, checks, peers, operations, matcher, transport, progress);
        sharing = new Sharing(guard, checks, shares, transport, setup);
        pending = new PendingReport(operations, matcher);
        bean = new EndpointBean(this, setup, peers, pending);
        exitWait = transport.needsExitDrain() && EndpointSetup.needsLocks(info)
                ? new ExitWait(new ExitDrain(guard, checks, transport, progress))
                : null;
    }

    private Route routeTo(PeerState peer) {
        return transport.routeTo(peer);
    }

    /** Binds this endpoint to all that its setup names. If one of those has been closed, this closes too, and throws. */
    public void bind() {
        try {
            Monitor.add(bean);
            if (exitWait != null) {
                var _ = exitWait.open();
            }
            setup.peers().attach(this);
            List<Waitable> foreground = setup.foreground();
            setup.waitables().forEach(waitable -> waitable.attach(progress, !foreground.contains(waitable)));
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    @Override
    public boolean trySend(Peer peer, Memory memory, long offset, long count, long context) {
        return transmits.send(SEND, peer, 0, memory, offset, count, context);
    }

    @Override
    public boolean trySend(Transfer transfer) {
        return transmits.send(SEND, 0, transfer);
    }

    @Override
    public boolean tryInject(Peer peer, Memory memory, long offset, long count) {
        return transmits.send(SEND | Flags.INJECTED, peer, 0, memory, offset, count, 0);
    }

    @Override
    public boolean tryInject(Transfer transfer) {
        return transmits.send(SEND | Flags.INJECTED, 0, transfer);
    }

    @Override
    public boolean trySendTagged(Peer peer, long tag, Memory memory, long offset, long count, long context) {
        return transmits.send(SEND_TAGGED, peer, tag, memory, offset, count, context);
    }

    @Override
    public boolean trySendTagged(Transfer transfer) {
        return transmits.send(SEND_TAGGED, transfer.tag(), transfer);
    }

    @Override
    public boolean tryInjectTagged(Peer peer, long tag, Memory memory, long offset, long count) {
        return transmits.send(SEND_TAGGED | Flags.INJECTED, peer, tag, memory, offset, count, 0);
    }

    @Override
    public boolean tryInjectTagged(Transfer transfer) {
        return transmits.send(SEND_TAGGED | Flags.INJECTED, transfer.tag(), transfer);
    }

    @Override
    public boolean tryReceive(Memory memory, long offset, long count, long context) {
        return receives.receive(RECEIVE, null, 0, memory, offset, count, context);
    }

    @Override
    public boolean tryReceive(Peer peer, Memory memory, long offset, long count, long context) {
        return receives.receive(RECEIVE, requireNonNull(peer, "peer"), 0, memory, offset, count, context);
    }

    @Override
    public boolean tryReceive(Transfer transfer) {
        return receives.receive(RECEIVE, 0, 0, transfer);
    }

    @Override
    public boolean tryReceiveTagged(long tag, Memory memory, long offset, long count, long context) {
        return receives.receive(RECEIVE_TAGGED, null, tag, memory, offset, count, context);
    }

    @Override
    public boolean tryReceiveTagged(Peer peer, long tag, Memory memory, long offset, long count, long context) {
        return receives.receive(RECEIVE_TAGGED, requireNonNull(peer, "peer"), tag, memory, offset, count, context);
    }

    @Override
    public boolean tryReceiveTagged(Transfer transfer) {
        return receives.receive(RECEIVE_TAGGED, transfer.tag(), transfer.ignore(), transfer);
    }

    @Override
    public boolean peek(Transfer filter, Envelope found) {
        return receives.peek(filter, false, requireNonNull(found, "found"));
    }

    @Override
    public boolean claim(Transfer filter, Envelope found) {
        return receives.peek(filter, true, requireNonNull(found, "found"));
    }

    @Override
    public boolean tryReceiveClaimed(Envelope claim, Transfer transfer) {
        return receives.receiveClaimed(claim, transfer);
    }

    @Override
    public void discard(Envelope claim) {
        receives.discard(claim);
    }

    @Override
    public boolean cancel(long context) {
        return receives.cancel(context);
    }

    @Override
    public boolean tryProbe(Transfer filter) {
        return receives.probe(filter);
    }

    @Override
    public boolean cancelSend(Peer peer, long context) {
        return withdrawals.cancelSend(peer, context);
    }

    @Override
    public boolean abort(@Nullable Peer peer, long context) {
        return peer == null ? withdrawals.abortReceive(context) : withdrawals.abort(peer, context);
    }

    @Override
    public void disconnect(Peer peer) {
        withdrawals.disconnect(peer);
    }

    @Override
    public boolean tryWrite(
            Peer peer, RemoteRegion target, long at, Memory memory, long offset, long count, long context) {
        return mapped.tryWrite(WRITE, peer, target, at, memory, offset, count, context)
                || transmits.post(WRITE, peer, target, at, memory, offset, count, context);
    }

    @Override
    public boolean tryWrite(Transfer transfer) {
        return transmits.post(WRITE, transfer);
    }

    @Override
    public boolean tryInjectWrite(Peer peer, RemoteRegion target, long at, Memory memory, long offset, long count) {
        return mapped.tryWrite(WRITE | Flags.INJECTED, peer, target, at, memory, offset, count, 0)
                || transmits.post(WRITE | Flags.INJECTED, peer, target, at, memory, offset, count, 0);
    }

    @Override
    public boolean tryInjectWrite(Transfer transfer) {
        return transmits.post(WRITE | Flags.INJECTED, transfer);
    }

    @Override
    public boolean tryRead(
            Peer peer, RemoteRegion source, long at, Memory memory, long offset, long count, long context) {
        return mapped.tryRead(READ, peer, source, at, memory, offset, count, context)
                || transmits.post(READ, peer, source, at, memory, offset, count, context);
    }

    @Override
    public boolean tryRead(Transfer transfer) {
        return transmits.post(READ, transfer);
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
    public boolean tryAtomic(Transfer transfer) {
        return transmits.post(UPDATE, transfer);
    }

    @Override
    public boolean tryInjectAtomic(
            Peer peer, RemoteRegion target, long at, Datatype type, AtomicOperator operator, long operand) {
        return atomic(UPDATE | Flags.INJECTED, peer, target, at, type, operator, operand, 0, Memory.NONE, 0, 0);
    }

    @Override
    public boolean tryInjectAtomic(Transfer transfer) {
        return transmits.post(UPDATE | Flags.INJECTED, transfer);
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
    public boolean tryFetchAtomic(Transfer transfer) {
        return transmits.post(FETCH, transfer);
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

    @Override
    public boolean tryCompareAtomic(Transfer transfer) {
        return transmits.post(COMPARE, transfer);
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
        return mapped.tryAtomic(kind, peer, target, at, type, operator, operand, compare, result, resultOffset, context)
                || transmits.atomic(
                        kind, peer, target, at, type, operator, operand, compare, result, resultOffset, context);
    }

    @Override
    public RemoteRegion share(MemoryRegion region, RemoteAccess... access) {
        return sharing.share(region, Set.copyOf(List.of(access)));
    }

    /** Revokes a region's keys, and stops peers from reading buffers that were shown to them. */
    public void regionClosing(Region region) {
        sharing.revoke(region);
    }

    @Override
    public int progress() {
        checks.checkOpen();
        return progress.drive();
    }

    @Override
    public Address address() {
        return transport.address();
    }

    @Override
    public <T> T option(EndpointOption<T> option) {
        return setup.options().get(option);
    }

    @Override
    public Statistics statistics() {
        guard.enter();
        try {
            return readStatistics();
        } finally {
            guard.exit();
        }
    }

    /** This also serves a {@linkplain Monitor#glance glance}. */
    Statistics readStatistics() {
        Statistics.Builder statistics = Statistics.builder().refusedPosts(progress.refusedPosts());
        host.report(statistics);
        if (!checks.isClosed()) {
            matcher.report(statistics.registeredBytes(sharing.byteCount()));
            transport.report(statistics);
        }
        return statistics.build();
    }

    @Override
    public String dump(LongFunction<String> describeTag) {
        guard.enter();
        try {
            return checks.isClosed() ? this + " is closed" : pending.dump(this, describeTag);
        } finally {
            guard.exit();
        }
    }

    @Override
    public boolean isBusyWith(Address address) {
        guard.enter();
        try {
            return peers.isBusyWith(address);
        } finally {
            guard.exit();
        }
    }

    @Override
    public void close() {
        guard.enter();
        try {
            if (checks.isClosed()) {
                return;
            }
            checks.close();
            setup.waitables().forEach(waitable -> waitable.unwatch(progress));
            transport.close();
            matcher.close();
            operations.failAll(new Failure(Errno.ECANCELED, "the endpoint was closed"));
        } finally {
            guard.leave();
        }
        Monitor.remove(bean);
        if (exitWait != null) {
            exitWait.close();
        }
        setup.peers().detach(this);
        setup.waitables().forEach(waitable -> waitable.detach(progress));
        onClose.accept(this);
    }

    @Override
    public String toString() {
        return "Endpoint[" + address() + "]";
    }
}
