package com.example.memory;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.RemoteAccess;
import io.jfabric.net.device.Card;
import io.jfabric.net.device.Device;
import io.jfabric.net.device.Path;
import io.jfabric.net.device.Registration;
import io.jfabric.net.device.Request;
import io.jfabric.spi.Failure;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.LinkedBlockingQueue;

/** Runs each request within its post, because a request must end whether or not either side polls. */
final class MemoryDevice implements Device {
    private static final Failure RESET = new Failure(Errno.ECONNRESET, "the connection to the peer has ended");
    private static final Failure NO_KEY = new Failure(Errno.ENOKEY, "the peer has no memory with that key");
    private static final Failure DENIED = new Failure(Errno.EACCES, "the peer does not allow that access");
    private static final SecureRandom RANDOM = new SecureRandom();

    // A post changes two devices, so one lock for all of them avoids an order of locks.
    private static final Object LOCK = new Object();
    private static final Map<Address, MemoryDevice> DEVICES = new HashMap<>();

    private final Card.Setup setup;
    private final Address address;
    private final Map<Long, Grant> grants = new HashMap<>();
    private final Queue<Event> events = new LinkedBlockingQueue<>();
    // Oldest first: a peer may connect again before the engine has heard that its last path is lost.
    private final List<End> paths = new ArrayList<>();
    private boolean sleeping;

    private MemoryDevice(Card.Setup setup, Address address) {
        this.setup = setup;
        this.address = address;
    }

    static MemoryDevice open(Card.Setup setup) {
        if (setup.address().isPresent()) {
            throw new FabricException(Errno.EINVAL, "a memory endpoint cannot have a fixed address");
        }
        byte[] identity = new byte[16];
        RANDOM.nextBytes(identity);
        MemoryDevice device = new MemoryDevice(setup, Address.of(MemoryProvider.NAME, identity));
        synchronized (LOCK) {
            DEVICES.put(device.address, device);
        }
        return device;
    }

    @Override
    public Address address() {
        return address;
    }

    @Override
    public Path pathTo(Address peer) {
        synchronized (LOCK) {
            return paths.stream()
                    .filter(path -> path.address().equals(peer))
                    .findFirst()
                    .orElseGet(() -> connect(peer));
        }
    }

    private End connect(Address peer) {
        MemoryDevice target = DEVICES.get(peer);
        if (target == null) {
            throw new FabricException(Errno.ECONNREFUSED, "no endpoint of this process has the address " + peer);
        }
        End near = new End(this);
        near.far = target == this ? near : new End(target);
        near.far.far = near;
        paths.add(near);
        if (target != this) {
            target.paths.add(near.far);
        }
        return near;
    }

    @Override
    public void drop(Path path) {
        End near = (End) path;
        synchronized (LOCK) {
            near.dropped = true;
            paths.remove(near);
            if (!near.ended) {
                near.ended = true;
                near.far.ended = true;
                near.far.owner.add(new Lost(near.far));
            }
        }
    }

    @Override
    public Registration register(Memory memory, Set<RemoteAccess> access) {
        if (memory.isDevice()) {
            return null;
        }
        long key = RANDOM.nextLong();
        Registration registration = new Registration(memory, 0, key, () -> {
            synchronized (LOCK) {
                grants.remove(key);
            }
        });
        synchronized (LOCK) {
            grants.put(key, new Grant(registration, memory.byteSize(), Set.copyOf(access)));
        }
        return registration;
    }

    @Override
    public boolean post(Request request) {
        End near = (End) request.path();
        synchronized (LOCK) {
            add(new Finished(request, near.ended ? RESET : near.far.owner.serve(request, near.far)));
        }
        return true;
    }

    /** Runs a peer's request on this device, and returns its failure or null. */
    private Failure serve(Request request, End from) {
        try {
            MemorySegment theirs = request.local().segment().asSlice(request.offset(), request.length());
            if (request.kind() != Request.Kind.SEND) {
                return access(request, theirs, from);
            }
            add(new Packet(from, MemorySegment.ofArray(theirs.toArray(ValueLayout.JAVA_BYTE))));
            return null;
        } catch (IllegalStateException | WrongThreadException e) {
            return new Failure(Errno.EFAULT, "the memory cannot be reached: " + e);
        }
    }

    private Failure access(Request request, MemorySegment theirs, End from) {
        Grant grant = grants.get(request.remoteKey());
        if (grant == null || grant.registration().isClosed()) {
            return NO_KEY;
        }
        boolean reads = request.kind() == Request.Kind.READ;
        long start = request.remoteAddress() - grant.registration().address();
        if (!grant.allows(reads ? RemoteAccess.READ : RemoteAccess.WRITE, start, request.length())) {
            return DENIED;
        }
        MemorySegment ours = grant.registration().segment().asSlice(start, request.length());
        if (reads) {
            theirs.copyFrom(ours);
        } else {
            ours.copyFrom(theirs);
            if (request.hasData()) {
                add(new Written(from, request.length(), request.data()));
            }
        }
        return null;
    }

    private void add(Event event) {
        events.add(event);
        if (sleeping) {
            sleeping = false;
            setup.wake();
        }
    }

    @Override
    public int poll(Listener listener) {
        // Later events wait for the next poll, so that a busy peer cannot keep this one from returning.
        int count = events.size();
        for (int i = 0; i < count; i++) {
            // A packet stays queued until the listener has taken it, which may run out of memory.
            if (events.peek() instanceof Packet(End from, MemorySegment bytes) && !from.dropped) {
                listener.received(from, bytes, 0, (int) bytes.byteSize());
            }
            switch (events.poll()) {
                case Finished(Request request, Failure failure) -> listener.finished(request, failure);
                case Written(End from, int length, long data)
                when !from.dropped -> listener.written(from, length, data);
                case Lost(End path)
                when !path.dropped -> {
                    drop(path);
                    listener.lost(path, RESET);
                }
                case null, default -> {}
            }
        }
        return count;
    }

    @Override
    public long prepareToSleep() {
        synchronized (LOCK) {
            sleeping = true;
        }
        return Long.MAX_VALUE;
    }

    @Override
    public boolean isSending() {
        return false;
    }

    @Override
    public void close() {
        synchronized (LOCK) {
            DEVICES.remove(address);
            List.copyOf(paths).forEach(this::drop);
            events.clear();
        }
    }

    /** One device's end of a connection. */
    private static final class End implements Path {
        final MemoryDevice owner;
        End far;
        boolean ended;
        boolean dropped;

        End(MemoryDevice owner) {
            this.owner = owner;
        }

        @Override
        public Address address() {
            return far.owner.address;
        }
    }

    private record Grant(Registration registration, long byteSize, Set<RemoteAccess> access) {
        boolean allows(RemoteAccess kind, long start, int length) {
            return access.contains(kind) && start >= 0 && start <= byteSize - length;
        }
    }

    private sealed interface Event {}

    private record Packet(End from, MemorySegment bytes) implements Event {}

    private record Written(End from, int length, long data) implements Event {}

    private record Finished(Request request, Failure failure) implements Event {}

    private record Lost(End path) implements Event {}
}
