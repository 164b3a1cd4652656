package io.jfabric.efa.protocol.memory;

import static java.util.Objects.requireNonNull;

import io.jfabric.Memory;
import io.jfabric.RemoteAccess;
import io.jfabric.efa.device.Device;
import io.jfabric.efa.device.Registration;
import io.jfabric.provider.Incidents;
import io.jfabric.provider.TransportHost;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The registrations of users' buffers. Each belongs to one {@link Memory} object, never to an address, and dies with
 * it.
 */
public final class RegistrationCache implements AutoCloseable {
    /** A registration, or the device's refusal of one. */
    public static final class Entry extends WeakReference<Memory> {
        private final @Nullable Registration registration;
        private final long bytes;
        private int users;
        private boolean recent;

        private Entry(Memory memory, @Nullable Registration registration, long bytes) {
            super(memory);
            this.registration = registration;
            this.bytes = bytes;
        }

        /** Returns the registration of an entry that has been acquired. */
        public Registration registration() {
            return requireNonNull(registration);
        }

        /** Ends one use. */
        public void release() {
            users--;
        }
    }

    private final TransportHost host;
    private final Device device;
    private final Set<RemoteAccess> access;
    private final int maxCount;
    private final long maxBytes;
    private final Map<Memory, Entry> byMemory = new WeakHashMap<>();
    private final Deque<Entry> entries = new ArrayDeque<>();
    private long bytes;

    /** Makes a cache, whose registrations give peers some access. */
    public RegistrationCache(TransportHost host, Device device, Set<RemoteAccess> access, int maxCount, long maxBytes) {
        this.host = host;
        this.device = device;
        this.access = access;
        this.maxCount = maxCount;
        this.maxBytes = maxBytes;
    }

    /** Returns a registration that stays until it is released, or {@code null} if the bytes must be copied. */
    @Nullable
    public Entry acquire(Memory memory) {
        if (!memory.isAlive() || !(memory.isNative() || memory.isDevice()) || !host.mayLend(memory)) {
            return null;
        }
        Entry entry = byMemory.get(memory);
        entry = entry == null ? tryAdd(memory) : entry;
        if (entry == null || entry.registration == null) {
            return null;
        }
        entry.users++;
        entry.recent = true;
        return entry;
    }

    private @Nullable Entry tryAdd(Memory memory) {
        try {
            return add(memory);
        } catch (OutOfMemoryError e) {
            return null; // a transfer has begun, and copying needs no memory
        }
    }

    private @Nullable Entry add(Memory memory) {
        long size = maxBytes == Long.MAX_VALUE ? 0 : memory.byteSize();
        if (size > maxBytes) {
            return null;
        }
        purge();
        for (int looks = 2 * entries.size(); looks > 0 && !hasRoom(size); looks--) {
            Entry oldest = entries.removeFirst();
            if (oldest.users > 0 || oldest.recent) {
                oldest.recent = false;
                entries.addLast(oldest);
            } else {
                discard(oldest);
            }
        }
        if (!hasRoom(size)) {
            return null;
        }
        Entry entry = new Entry(memory, device.register(memory, access), size);
        if (entry.registration == null) {
            Incidents.fallbackTaken("registration", "the device refused a buffer, which is copied instead");
        }
        bytes += size;
        byMemory.put(memory, entry);
        entries.addLast(entry);
        return entry;
    }

    /** Tells whether a buffer is registered, or can be now. */
    public boolean covers(Memory memory) {
        Entry lease = acquire(memory);
        if (lease != null) {
            lease.release();
        }
        return lease != null;
    }

    /** Returns the bytes that are registered. */
    public long byteCount() {
        return byMemory.entrySet().stream()
                .filter(known -> known.getValue().registration != null)
                .mapToLong(known -> known.getKey().byteSize())
                .sum();
    }

    private boolean hasRoom(long size) {
        return entries.size() < maxCount && size <= maxBytes - bytes;
    }

    /** Ends the registrations of memory that has been closed or collected, even under a request. */
    public void purge() {
        for (int left = entries.size(); left > 0; left--) {
            Entry entry = entries.removeFirst();
            Memory memory = entry.get();
            if (memory != null && memory.isAlive()) {
                entries.addLast(entry);
            } else {
                discard(entry);
            }
        }
    }

    private void discard(Entry entry) {
        byMemory.remove(entry.get());
        bytes -= entry.bytes;
        if (entry.registration != null) {
            entry.registration.close();
        }
    }

    @Override
    public void close() {
        entries.forEach(this::discard);
        entries.clear();
    }
}
