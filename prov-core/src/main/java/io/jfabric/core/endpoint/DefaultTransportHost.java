package io.jfabric.core.endpoint;

import io.jfabric.Address;
import io.jfabric.Completion;
import io.jfabric.EndpointOption;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.Statistics;
import io.jfabric.core.CreditAccount;
import io.jfabric.core.Flags;
import io.jfabric.core.Incidents;
import io.jfabric.core.Inlet;
import io.jfabric.core.MappedRegion;
import io.jfabric.core.Meter;
import io.jfabric.core.Operation;
import io.jfabric.core.PathChoice;
import io.jfabric.core.PeerState;
import io.jfabric.core.Region;
import io.jfabric.core.RendezvousRequest;
import io.jfabric.core.ServedAccess;
import io.jfabric.core.TransportHost;
import io.jfabric.core.TransportHost.Share;
import io.jfabric.core.access.AccessOrder;
import io.jfabric.core.access.DefaultServedAccess;
import io.jfabric.core.access.MappedAccess;
import io.jfabric.core.atomic.AtomicVector;
import io.jfabric.core.completion.Guard;
import io.jfabric.core.credit.CreditBudget;
import io.jfabric.core.credit.DefaultCreditAccount;
import io.jfabric.core.matching.Matcher;
import io.jfabric.core.operation.CompletionWriter;
import io.jfabric.core.operation.DefaultPeerState;
import io.jfabric.core.operation.OperationPool;
import io.jfabric.core.operation.PeerTable;
import io.jfabric.core.operation.PooledOperation;
import io.jfabric.core.region.ShareTable;
import io.jfabric.spi.Failure;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Passes each call of a transport to the part of the endpoint that it is for. */
final class DefaultTransportHost implements TransportHost {
    private final Guard guard;
    private final PeerTable peers;
    private final OperationPool operations;
    private final CompletionWriter writer;
    private final Matcher matcher;
    private final LostPeers losses;
    private final ShareTable shares;
    private final AccessOrder order;
    private final Region.Owner domain;
    private final CreditBudget budget;
    private final Admission admission;
    private final boolean reportsDepartures;
    private final AtomicVector vector;
    private final MappedAccess mappedAccess = new MappedAccess();
    private final Map<String, Meter> meters = new HashMap<>();

    DefaultTransportHost(
            Guard guard,
            PeerTable peers,
            OperationPool operations,
            CompletionWriter writer,
            Matcher matcher,
            LostPeers losses,
            ShareTable shares,
            AccessOrder order,
            EndpointSetup setup) {
        this.guard = guard;
        this.peers = peers;
        this.operations = operations;
        this.writer = writer;
        this.matcher = matcher;
        this.losses = losses;
        this.shares = shares;
        this.order = order;
        domain = setup.domain();
        budget = new CreditBudget(CreditAccount.CAP.get(setup.info().settings()));
        admission = new Admission(
                peers, budget, matcher, writer, shares, setup.options().get(EndpointOption.DISCARD_DEPARTED));
        reportsDepartures = setup.options().get(EndpointOption.REPORT_DEPARTURES);
        vector = new AtomicVector(EndpointSetup.needsLocks(setup.info()));
    }

    @Override
    public PeerState peerAt(Address address) {
        return peers.of(address);
    }

    @Override
    public void peerLost(PeerState peer, Failure failure) {
        losses.add((DefaultPeerState) peer, failure);
    }

    @Override
    public void contactMade(PeerState peer, PathChoice path) {
        DefaultPeerState state = (DefaultPeerState) peer;
        state.path = path;
        if (state.contacts++ == 0) {
            Incidents.peerConnected(peer.address(), path);
        }
    }

    @Override
    public void contactEnded(PeerState peer, Failure cause) {
        DefaultPeerState state = (DefaultPeerState) peer;
        if (--state.contacts == 0) {
            state.path = PathChoice.NONE;
            if (reportsDepartures) {
                losses.addDeparture(state, cause);
            }
            Incidents.peerLost(peer.address(), cause.message());
        }
    }

    @Override
    public boolean watchesPeers() {
        return reportsDepartures;
    }

    @Override
    public boolean admits(Address sender) {
        return admission.admits(sender);
    }

    @Override
    public void makeRoom() {
        admission.makeRoom();
    }

    @Override
    public Operation openSend(PeerState peer, long flags, long tag, long byteCount, long context) {
        PooledOperation send = operations.open(flags, (DefaultPeerState) peer, tag, context);
        send.messageSize = byteCount;
        return send;
    }

    @Override
    public void endSend(Operation operation, @Nullable Failure failure) {
        operations.endSend((PooledOperation) operation, failure);
    }

    @Override
    public void endInject(PeerState peer, long flags, long tag, long context, @Nullable Failure failure) {
        writer.outgoing(flags, context, 0, tag, failure);
        ((DefaultPeerState) peer).countOut(flags, 1);
    }

    @Override
    public void endInjects(PeerState peer, long flags, int count) {
        writer.countSuccesses(flags, count);
        ((DefaultPeerState) peer).countOut(flags, count);
    }

    @Override
    public @Nullable Operation findSend(PeerState peer, int id) {
        return operations.findSend((DefaultPeerState) peer, id);
    }

    @Override
    public void failSends(PeerState peer, Failure failure) {
        operations.failSends((DefaultPeerState) peer, failure);
    }

    @Override
    public void reportLostSends(Address peer, Failure failure) {
        DefaultPeerState state = peers.of(peer);
        state.hold();
        writer.lostSends(state, failure);
        state.release();
    }

    @Override
    public boolean isReceiveQueueFull() {
        return writer.isReceiveQueueFull();
    }

    @Override
    public CreditAccount openAccount(PeerState sender, LongConsumer grant) {
        return new DefaultCreditAccount((DefaultPeerState) sender, budget, grant);
    }

    @Override
    public void deliver(
            CreditAccount sender, long flags, long tag, long data, MemorySegment bytes, long offset, int size) {
        matcher.deliver((DefaultCreditAccount) sender, flags, tag, data, bytes, offset, size);
    }

    @Override
    public Inlet inletOf(CreditAccount sender) {
        return matcher.inletOf((DefaultCreditAccount) sender);
    }

    @Override
    public void reserveEntry() {
        writer.reserveReceive();
    }

    @Override
    public void enqueue(Completion receive) {
        writer.received((PooledOperation) receive);
    }

    @Override
    public void request(PeerState sender, long flags, long tag, long data, long size, RendezvousRequest request) {
        matcher.request((DefaultPeerState) sender, flags, tag, data, size, request);
    }

    @Override
    public void withdraw(RendezvousRequest request) {
        matcher.withdraw(request);
    }

    @Override
    public void endReceive(Operation receive, @Nullable Failure failure) {
        matcher.endFetch((PooledOperation) receive, failure);
    }

    @Override
    public ServedAccess newServedAccess() {
        return new DefaultServedAccess(shares, writer, order, vector);
    }

    @Override
    public void written(PeerState initiator, long byteCount, long data) {
        writer.served(Flags.WRITE | Flags.REMOTE_DATA, byteCount, data, (DefaultPeerState) initiator, true);
    }

    @Override
    public @Nullable Failure accessMapped(Operation access, MappedRegion[] mappings) {
        mappings[0].meter.add(access.messageSize);
        return mappedAccess.run(access, mappings);
    }

    @Override
    public @Nullable Share findMappable(long key) {
        return shares.findMappable(key);
    }

    @Override
    public boolean mayLend(Memory memory) {
        return !(memory instanceof MemoryRegion) || (memory instanceof Region region && region.belongsTo(domain));
    }

    @Override
    public Meter meter(String protocol) {
        return meters.computeIfAbsent(protocol, _ -> new Meter());
    }

    @Override
    public void wake() {
        guard.wake();
    }

    /** Adds the meters' readings to a snapshot. */
    void report(Statistics.Builder statistics) {
        meters.forEach((protocol, meter) -> meter.report(protocol, statistics));
    }
}
