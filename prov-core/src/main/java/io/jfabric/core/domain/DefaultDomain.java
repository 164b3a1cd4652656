package io.jfabric.core.domain;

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
import io.jfabric.FabricException;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.Progress;
import io.jfabric.ServiceName;
import io.jfabric.core.Failures;
import io.jfabric.core.Region;
import io.jfabric.core.TransportDomain;
import io.jfabric.core.atomic.Arithmetic;
import io.jfabric.core.completion.DefaultCompletionQueue;
import io.jfabric.core.completion.DefaultCounter;
import io.jfabric.core.endpoint.EndpointSetup;
import io.jfabric.core.endpoint.RdmEndpoint;
import io.jfabric.core.peer.AddressTable;
import io.jfabric.core.waiting.ProgressThread;
import io.jfabric.os.Log;
import io.jfabric.os.OsException;
import io.jfabric.os.SocketLoop;
import java.lang.System.Logger.Level;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** All of a domain but its transports and its memory. Its monitor guards the lists of children, and no data path. */
public final class DefaultDomain implements Domain, Region.Owner {
    final TransportDomain transports;

    /** The thread for the waits that the kernel cannot end itself. Most domains never start it. */
    private final SocketLoop relay = new SocketLoop("jfabric-relay");

    private final Info info;
    private final Set<RdmEndpoint> endpoints = new LinkedHashSet<>();
    private final Set<AddressTable> tables = new LinkedHashSet<>();
    private final Set<DefaultCompletionQueue> queues = new LinkedHashSet<>();
    private final Set<Region> regions = new LinkedHashSet<>();
    private final Set<DefaultCounter> counters = new LinkedHashSet<>();
    private @Nullable ProgressThread progressThread;
    private boolean closed;

    /** Makes a domain without children. */
    public DefaultDomain(Info info, TransportDomain transports) {
        SharedClasses.initialise();
        this.info = info;
        this.transports = transports;
    }

    @Override
    public Address resolve(ServiceName name) {
        return transports.resolve(name);
    }

    @Override
    public Info info() {
        return info;
    }

    @Override
    public synchronized AddressVector openAddressVector() {
        checkOpen();
        return adopt(tables, new AddressTable(transports::checkAddress, table -> disown(tables, table)));
    }

    @Override
    public synchronized CompletionQueue openCompletionQueue(int size) {
        checkOpen();
        return adopt(
                queues,
                new DefaultCompletionQueue(
                        size, EndpointSetup.needsLocks(info), relay, queue -> disown(queues, queue)));
    }

    @Override
    public synchronized Counter openCounter() {
        checkOpen();
        return adopt(
                counters,
                new DefaultCounter(EndpointSetup.needsLocks(info), relay, counter -> disown(counters, counter)));
    }

    @Override
    public long maxAtomicCount(AtomicForm form, Datatype type, AtomicOperator operator) {
        return info.has(Capability.ATOMIC) && Arithmetic.isValid(form, type, operator)
                ? info.limit(Limit.ATOMIC_SIZE) / type.byteSize()
                : 0;
    }

    @Override
    public synchronized EndpointBuilder endpoint() {
        checkOpen();
        return new Bindings(this);
    }

    @Override
    public synchronized MemoryRegion allocate(long byteSize, AllocationHint... hints) {
        checkOpen();
        if (byteSize < 0) {
            throw new IllegalArgumentException("the size is negative: " + byteSize);
        }
        if (List.of(hints).contains(AllocationHint.DEVICE_NIC_MEM)) {
            try {
                return adopt(regions, transports.allocateOnNic(this, byteSize).under(AllocationHint.DEVICE_NIC_MEM));
            } catch (FabricException e) {
                new Log("io.jfabric." + info.providerName())
                        .log(
                                Level.DEBUG,
                                "cannot allocate " + byteSize + " bytes of DEVICE_NIC_MEM, so they are host memory: "
                                        + e.getMessage());
            }
        }
        return adopt(regions, transports.allocate(this, byteSize));
    }

    @Override
    public synchronized MemoryRegion register(Memory memory) {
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
            progressThread = new ProgressThread(relay);
        }
        return progressThread;
    }

    synchronized Endpoint enable(EndpointSetup setup, @Nullable Address address) {
        checkOpen();
        try {
            RdmEndpoint endpoint = new RdmEndpoint(
                    setup,
                    host -> transports.openTransport(host, address, setup.options()),
                    closed -> disown(endpoints, closed));
            endpoint.bind();
            return adopt(endpoints, endpoint);
        } catch (OsException e) {
            throw Failures.cannot("open an endpoint", e);
        }
    }

    @Override
    public void regionClosing(Region region) {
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
    public void close() {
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
        relay.close();
        transports.close();
    }

    @Override
    public String toString() {
        return "Domain[" + info.providerName() + ", " + info.domainName() + "]";
    }
}
