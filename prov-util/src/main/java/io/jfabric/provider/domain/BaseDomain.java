package io.jfabric.provider.domain;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.AllocationHint;
import io.jfabric.AtomicForm;
import io.jfabric.AtomicOperator;
import io.jfabric.Capability;
import io.jfabric.CompletionQueue;
import io.jfabric.Counter;
import io.jfabric.Datatype;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.EndpointBuilder;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.Progress;
import io.jfabric.os.Log;
import io.jfabric.os.OsException;
import io.jfabric.os.SocketLoop;
import io.jfabric.provider.Failure;
import io.jfabric.provider.Options;
import io.jfabric.provider.Region;
import io.jfabric.provider.Transport;
import io.jfabric.provider.TransportHost;
import io.jfabric.provider.atomic.Arithmetic;
import io.jfabric.provider.completion.DefaultCompletionQueue;
import io.jfabric.provider.completion.DefaultCounter;
import io.jfabric.provider.endpoint.EndpointSetup;
import io.jfabric.provider.endpoint.RdmEndpoint;
import io.jfabric.provider.peer.AddressTable;
import io.jfabric.provider.waiting.ProgressThread;
import io.jfabric.provider.waiting.Waitable;
import java.lang.System.Logger.Level;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All of a domain but its transport and its memory. Its monitor guards the lists of children, and no data path. */
public abstract class BaseDomain implements Domain, Region.Owner {
    /** The {@link Limit#PENDING_RECEIVES} that providers offer. */
    public static final int PENDING_RECEIVES = 1 << 20;

    private final Info info;
    private final Set<RdmEndpoint> endpoints = new LinkedHashSet<>();
    private final Set<AddressTable> tables = new LinkedHashSet<>();
    private final Set<DefaultCompletionQueue> queues = new LinkedHashSet<>();
    private final Set<Region> regions = new LinkedHashSet<>();
    private final Set<DefaultCounter> counters = new LinkedHashSet<>();
    private @Nullable ProgressThread progressThread;
    private @Nullable SocketLoop socketLoop;
    private boolean closed;

    /** Makes a domain without children. */
    protected BaseDomain(Info info) {
        this.info = info;
    }

    /** Throws a {@link FabricException} if an address is not one that this provider can reach or take. */
    protected abstract void checkAddress(Address address);

    /** Opens the transport of a new endpoint, at an address or at a new one. */
    protected abstract Transport openTransport(TransportHost host, @Nullable Address address, Options options);

    /** Returns the options that this provider's endpoints have, at their defaults. */
    protected Options options() {
        return Options.COMMON;
    }

    /** Allocates the memory for {@link #allocate}. */
    protected abstract Region allocateRegion(long byteSize);

    /** Allocates memory on the network card, or throws a {@link FabricException} that says why not. */
    protected Region allocateOnNic(long byteSize) {
        throw new FabricException(Errno.ENOSYS, info.providerName() + " has no such memory");
    }

    /** Frees what the provider holds, once, after all children have been closed. */
    protected void release() {}

    /** Returns the thread that this domain's endpoints share, which starts with the first of them. */
    protected final synchronized SocketLoop socketLoop() {
        if (socketLoop == null) {
            socketLoop = new SocketLoop();
        }
        return socketLoop;
    }

    @Override
    public final Info info() {
        return info;
    }

    @Override
    public final synchronized AddressVector openAddressVector() {
        checkOpen();
        return adopt(tables, new AddressTable(this::checkAddress, table -> disown(tables, table)));
    }

    @Override
    public final synchronized CompletionQueue openCompletionQueue(int size) {
        checkOpen();
        return adopt(
                queues,
                new DefaultCompletionQueue(size, EndpointSetup.needsLocks(info), queue -> disown(queues, queue)));
    }

    @Override
    public final synchronized Counter openCounter() {
        checkOpen();
        return adopt(
                counters, new DefaultCounter(EndpointSetup.needsLocks(info), counter -> disown(counters, counter)));
    }

    @Override
    public final long maxAtomicCount(AtomicForm form, Datatype type, AtomicOperator operator) {
        return info.has(Capability.ATOMIC) && Arithmetic.isValid(form, type, operator)
                ? info.limit(Limit.ATOMIC_SIZE) / type.byteSize()
                : 0;
    }

    @Override
    public final synchronized EndpointBuilder endpoint() {
        checkOpen();
        return new Bindings(this);
    }

    @Override
    public final synchronized MemoryRegion allocate(long byteSize, AllocationHint... hints) {
        checkOpen();
        if (byteSize < 0) {
            throw new IllegalArgumentException("the size is negative: " + byteSize);
        }
        if (List.of(hints).contains(AllocationHint.DEVICE_NIC_MEM)) {
            try {
                return adopt(regions, allocateOnNic(byteSize).under(AllocationHint.DEVICE_NIC_MEM));
            } catch (FabricException e) {
                new Log("io.jfabric." + info.providerName())
                        .log(
                                Level.DEBUG,
                                "cannot allocate " + byteSize + " bytes of DEVICE_NIC_MEM, so they are host memory: "
                                        + e.getMessage());
            }
        }
        return adopt(regions, allocateRegion(byteSize));
    }

    @Override
    public final synchronized MemoryRegion register(Memory memory) {
        checkOpen();
        if (!memory.isAlive()) {
            throw new IllegalStateException("the memory has been closed");
        }
        return adopt(regions, new Region(this, memory));
    }

    synchronized <T> T child(Object candidate, Class<T> type, String what) {
        checkOpen();
        if (!tables.contains(requireNonNull(candidate, what))
                && !queues.contains(candidate)
                && !counters.contains(candidate)) {
            throw new IllegalArgumentException("the " + what + " is closed, or belongs to another domain");
        }
        return type.cast(candidate);
    }

    synchronized @Nullable ProgressThread progressThread() {
        checkOpen();
        if (progressThread == null && info.progress() == Progress.AUTO) {
            progressThread = new ProgressThread();
        }
        return progressThread;
    }

    synchronized Endpoint enable(EndpointSetup setup, @Nullable Address address) {
        checkOpen();
        RdmEndpoint endpoint =
                new RdmEndpoint(setup, host -> openOrExplain(host, address, setup.options()), closing -> {
                    setup.peers().detach(closing);
                    setup.waitables().forEach(waitable -> waitable.detach(closing));
                    disown(endpoints, closing);
                });
        try {
            setup.peers().attach(endpoint);
            List<Waitable> foreground = setup.foreground();
            setup.waitables().forEach(waitable -> waitable.attach(endpoint, !foreground.contains(waitable)));
        } catch (IllegalStateException closedSinceItWasBound) {
            endpoint.close();
            throw closedSinceItWasBound;
        }
        return adopt(endpoints, endpoint);
    }

    private Transport openOrExplain(TransportHost host, @Nullable Address address, Options options) {
        try {
            return openTransport(host, address, options);
        } catch (OsException e) {
            throw Failure.ofSystem("open an endpoint", e.errno(), e.getMessage())
                    .toException(e);
        }
    }

    @Override
    public final void regionClosing(Region region) {
        disown(regions, region);
        snapshot(endpoints).forEach(endpoint -> endpoint.regionClosing(region));
    }

    private <T> T adopt(Set<T> children, T child) {
        children.add(child);
        return child;
    }

    private synchronized <T> void disown(Set<T> children, T child) {
        children.remove(child);
    }

    private synchronized <T> List<T> snapshot(Set<T> children) {
        return List.copyOf(children);
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the domain is closed");
        }
    }

    @Override
    public final void close() {
        synchronized (this) {
            if (closed) {
                return;
            }
            closed = true;
        }
        snapshot(endpoints).forEach(RdmEndpoint::close);
        if (progressThread != null) {
            progressThread.close();
        }
        snapshot(counters).forEach(DefaultCounter::close);
        snapshot(queues).forEach(DefaultCompletionQueue::close);
        snapshot(tables).forEach(AddressTable::close);
        snapshot(regions).forEach(Region::close);
        if (socketLoop != null) {
            socketLoop.close();
        }
        release();
    }

    @Override
    public String toString() {
        return "Domain[" + info.providerName() + ", " + info.domainName() + "]";
    }
}
