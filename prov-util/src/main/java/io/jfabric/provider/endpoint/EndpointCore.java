package io.jfabric.provider.endpoint;

import io.jfabric.Address;
import io.jfabric.Capability;
import io.jfabric.Endpoint;
import io.jfabric.EndpointOption;
import io.jfabric.Errno;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.Statistics;
import io.jfabric.provider.Failure;
import io.jfabric.provider.Incidents;
import io.jfabric.provider.Meter;
import io.jfabric.provider.Region;
import io.jfabric.provider.Route;
import io.jfabric.provider.Transport;
import io.jfabric.provider.TransportHost;
import io.jfabric.provider.access.DirectAccess;
import io.jfabric.provider.atomic.AtomicVector;
import io.jfabric.provider.completion.Guard;
import io.jfabric.provider.credit.CreditBudget;
import io.jfabric.provider.matching.Matcher;
import io.jfabric.provider.operation.CompletionWriter;
import io.jfabric.provider.operation.OperationPool;
import io.jfabric.provider.operation.PeerState;
import io.jfabric.provider.operation.PeerTable;
import io.jfabric.provider.peer.AddressTable;
import io.jfabric.provider.region.ShareTable;
import io.jfabric.provider.waiting.Producer;
import io.jfabric.provider.waiting.Waitable;
import java.util.function.Function;

/** An endpoint's parts, its progress and its end. */
abstract class EndpointCore implements Endpoint, Producer, AddressTable.User {
    final EndpointSetup setup;
    final Guard guard;
    final PostChecks checks;
    final OperationPool operations;
    final PeerTable peerTable;
    final Dispatcher dispatcher;
    final Matcher matcher;
    final ShareTable shares = new ShareTable();
    final Transport transport;
    final long transmitDefaults;
    final Meter mappedAccesses;

    private final Waitable[] waitables;
    private final ProgressCall progress;

    /** Whether a thread may be asleep that relies on nothing having changed since it prepared. */
    private boolean hasSleepers;

    private long refusedPosts;

    EndpointCore(EndpointSetup setup, Function<TransportHost, Transport> transports) {
        this.setup = setup;
        Info info = setup.info();
        CreditBudget budget = new CreditBudget(CreditBudget.CAP.get(info.settings()));
        waitables = setup.waitables().toArray(Waitable[]::new);
        transmitDefaults = setup.transmitDefaults();
        guard = Guard.of(setup.transmitQueue(), setup.receiveQueue());
        checks = new PostChecks(
                info,
                setup.progressThread() == null ? null : setup.progressThread().thread());
        operations = new OperationPool(new CompletionWriter(
                setup.transmitQueue().entries(),
                setup.receiveQueue().entries(),
                setup.counters(),
                info.has(Capability.SOURCE_ERR)));
        mappedAccesses = operations.meters.of(DirectAccess.PROTOCOL);
        peerTable = new PeerTable(setup.peers(), this::routeTo);
        dispatcher = new Dispatcher(operations, info.limit(Limit.PENDING_SENDS));
        matcher = new Matcher(operations, setup.options().get(EndpointOption.MIN_MULTI_RECEIVE));
        AtomicVector vector = new AtomicVector(EndpointSetup.needsLocks(info));
        transport =
                transports.apply(new TransportHost(operations, peerTable, matcher, budget, shares, vector, this::wake));
        progress = new ProgressCall(transport);
    }

    /** Unbinds the endpoint, once it has closed. */
    abstract void closed();

    private Route routeTo(PeerState remote) {
        return transport.routeTo(remote);
    }

    @Override
    public final Address address() {
        return transport.address();
    }

    @Override
    public final <T> T option(EndpointOption<T> option) {
        return setup.options().get(option);
    }

    @Override
    public final Statistics statistics() {
        guard.enter();
        try {
            Statistics.Builder statistics = Statistics.builder().refusedPosts(refusedPosts);
            operations.meters.report(statistics);
            if (!checks.isClosed()) {
                matcher.report(statistics.pendingOperations(operations.size()).registeredBytes(shares.byteCount()));
                transport.report(statistics);
            }
            return statistics.build();
        } finally {
            guard.exit();
        }
    }

    @Override
    public final String dump() {
        guard.enter();
        try {
            return checks.isClosed() ? this + " is closed" : PendingReport.of(this, operations, matcher);
        } finally {
            guard.exit();
        }
    }

    /** Releases the guard after a change. */
    final void leave() {
        if (hasSleepers) {
            hasSleepers = false;
            wake();
        }
        guard.exit();
    }

    private void wake() {
        for (Waitable waitable : waitables) {
            waitable.wake();
        }
    }

    final int step() {
        return progress.run() + dispatcher.progress();
    }

    /** Drives progress, so that a caller who only retries gets through, and says no. */
    final boolean refuse() {
        refusedPosts++;
        if (operations.isTransmitQueueFull() || operations.isReceiveQueueFull()) {
            Incidents.capReached("unread completions");
        }
        step();
        return false;
    }

    @Override
    public final int progress() {
        checks.checkOpen();
        return drive();
    }

    @Override
    public final int drive() {
        int work = 0;
        guard.enter();
        try {
            work = checks.isClosed() ? 0 : step();
            return work;
        } finally {
            if (work > 0) { // or two waiters would keep each other awake
                leave();
            } else {
                guard.exit();
            }
        }
    }

    @Override
    public final long prepareToSleep() {
        guard.enter();
        try {
            if (checks.isClosed()) {
                return Long.MAX_VALUE;
            }
            long nanos = transport.prepareToSleep();
            if (step() > 0) {
                wake();
                return 0;
            }
            hasSleepers = true;
            return nanos;
        } finally {
            guard.exit();
        }
    }

    @Override
    public final boolean isBusyWith(Address address) {
        guard.enter();
        try {
            return peerTable.isBusyWith(address);
        } finally {
            guard.exit();
        }
    }

    /** Revokes a region's keys, and stops peers from reading buffers that were shown to them. */
    public final void regionClosing(Region region) {
        guard.enter();
        try {
            shares.remove(region);
            if (!checks.isClosed()) {
                transport.withdraw(region);
            }
        } finally {
            leave();
        }
    }

    @Override
    public final void close() {
        guard.enter();
        try {
            if (checks.isClosed()) {
                return;
            }
            checks.close();
            transport.close();
            operations.failAll(new Failure(Errno.ECANCELED, "the endpoint was closed"));
            matcher.close();
        } finally {
            leave();
        }
        closed();
    }

    @Override
    public final String toString() {
        return "Endpoint[" + address() + "]";
    }
}
