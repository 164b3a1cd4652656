package io.jfabric.net;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.Memory;
import io.jfabric.RemoteAccess;
import io.jfabric.net.builtin.DeviceExtras;
import io.jfabric.net.builtin.Identity;
import io.jfabric.net.builtin.WorkRequest;
import io.jfabric.net.device.Device;
import io.jfabric.net.device.Path;
import io.jfabric.net.device.Registration;
import io.jfabric.net.device.Request;
import io.jfabric.spi.Failure;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;

/** One endpoint's queue pair on a {@link FaultyNetwork}. */
final class FaultyDevice implements Device, DeviceExtras {
    private static final int SEND_QUEUE = 200;
    private static final int RECEIVE_QUEUE = 1024;

    private record Route(Identity identity) implements Path {
        @Override
        public Address address() {
            return Address.of("faulty", identity.toBytes());
        }
    }

    private record Grant(Registration registration, Set<RemoteAccess> access) {}

    final Identity identity;
    private final FaultyNetwork network;
    private final Runnable wake;
    private final Map<Identity, Owners<Route>> origins = new HashMap<>();
    private final Map<Long, Grant> grants = new HashMap<>();
    private final Queue<Consumer<Device.Listener>> events = new ArrayDeque<>();
    private final List<FaultyNetwork.Flight> heldBack = new ArrayList<>();
    private int posted;
    private boolean closed;

    FaultyDevice(FaultyNetwork network, Identity identity, Runnable wake) {
        this.network = network;
        this.identity = identity;
        this.wake = wake;
    }

    @Override
    public Address address() {
        return new Route(identity).address();
    }

    private Owners<Route> originOf(Identity peer) {
        return origins.computeIfAbsent(
                peer.withConnectionId(0), _ -> new Owners<>(id -> new Route(peer.withConnectionId(id))));
    }

    Path pathTo(Identity peer) {
        return originOf(peer).pathTo(peer.connectionId());
    }

    @Override
    public Path pathTo(Address peer) {
        synchronized (network) {
            return pathTo(Identity.fromBytes(peer.identity()));
        }
    }

    @Override
    public Registration register(Memory memory, Set<RemoteAccess> access) {
        synchronized (network) {
            if (!memory.isNative() || !network.registers.test(memory)) {
                return null;
            }
            long key = ++network.registrations;
            network.liveRegistrations++;
            Registration registration = new Registration(memory, 0, key, () -> {
                synchronized (network) {
                    grants.remove(key);
                    network.liveRegistrations--;
                }
            });
            grants.put(key, new Grant(registration, access));
            return registration;
        }
    }

    @Override
    public int firstMessageId() {
        return network.firstMessageId;
    }

    @Override
    public Identity identity() {
        return identity;
    }

    @Override
    public boolean post(Request work) {
        WorkRequest request = (WorkRequest) work;
        if (posted == SEND_QUEUE) {
            return false;
        }
        posted++;
        assertThat(request.length)
                .isLessThanOrEqualTo(request.kind == Request.Kind.SEND ? FaultyNetwork.PACKET_SIZE : 1 << 22);
        byte[] bytes = request.kind == Request.Kind.SEND
                ? request.local
                        .segment()
                        .asSlice(request.offset, request.length)
                        .toArray(JAVA_BYTE)
                : null;
        return heldBack.add(new FaultyNetwork.Flight(this, ((Route) request.path).identity(), request, bytes));
    }

    @Override
    public void flush(boolean more) {
        synchronized (network) {
            network.flights.addAll(heldBack);
            heldBack.clear();
        }
    }

    @Override
    public int poll(Device.Listener listener) {
        synchronized (network) {
            network.step();
            int count = events.size();
            for (int i = 0; i < count; i++) {
                events.remove().accept(listener);
            }
            return count + (network.reorders && !network.flights.isEmpty() ? 1 : 0);
        }
    }

    boolean isOpen() {
        return !closed;
    }

    boolean isFull() {
        return events.size() >= RECEIVE_QUEUE;
    }

    void tell(Consumer<Device.Listener> event) {
        events.add(event);
        wake.run();
    }

    void receive(Identity from, byte[] bytes) {
        tell(listener -> listener.received(originOf(from), MemorySegment.ofArray(bytes), 0, bytes.length));
    }

    void finish(WorkRequest request, Failure failure) {
        tell(listener -> {
            posted--;
            listener.finished(request, failure);
        });
    }

    void refuse(WorkRequest request) {
        tell(listener -> {
            posted--;
            listener.refused(request);
        });
    }

    /** Runs a peer's read or write. */
    Failure serve(FaultyDevice initiator, WorkRequest request) {
        boolean writes = request.kind == Request.Kind.WRITE;
        Grant grant = grants.get(request.remoteKey);
        long offset = grant == null
                ? -1
                : request.remoteAddress - grant.registration().address();
        if (offset < 0
                || offset + request.length > grant.registration().segment().byteSize()
                || !grant.access().contains(writes ? RemoteAccess.WRITE : RemoteAccess.READ)) {
            return new Failure(Errno.EACCES, "the peer's card has denied the access");
        }
        try {
            MemorySegment theirs = grant.registration().segment().asSlice(offset, request.length);
            MemorySegment ours = request.local.segment().asSlice(request.offset, request.length);
            (writes ? theirs : ours).copyFrom(writes ? ours : theirs);
        } catch (IllegalStateException freed) {
            return new Failure(Errno.EFAULT, "the memory has been freed");
        }
        network.writes += writes ? 1 : 0;
        network.reads += writes ? 0 : 1;
        if (request.hasData) {
            int length = request.length;
            long data = request.data;
            tell(listener -> listener.written(pathTo(initiator.identity), length, data));
        }
        return null;
    }

    @Override
    public long prepareToSleep() {
        return posted > 0 ? 1_000_000 : Long.MAX_VALUE;
    }

    @Override
    public boolean isSending() {
        return posted > 0;
    }

    @Override
    public void close() {
        synchronized (network) {
            closed = true;
            network.devices.remove(identity.queuePair());
        }
    }
}
