package io.jfabric.net.protocol.memory;

import static java.util.Objects.requireNonNull;

import io.jfabric.Memory;
import io.jfabric.RemoteAccess;
import io.jfabric.core.Incidents;
import io.jfabric.core.TransportHost;
import io.jfabric.net.device.Device;
import io.jfabric.net.device.Registration;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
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

        /** The further registrations that {@link #show} has made, and those of them that are not in use. */
        private final Set<Registration> own = new HashSet<>(0);

        private final ArrayList<Registration> hidden = new ArrayList<>(0);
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

        /** Begins a further use. */
        public Entry retain() {
            users++;
            return this;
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

    /**
     * Returns the registration under which one transfer shows an entry's memory to a peer, or {@code null}. Where
     * registering is free, it has a key of its own, which can be revoked without harm to other transfers.
     */
    public @Nullable Registration show(Entry entry, Memory memory) {
        if (!separatesKeys()) {
            return entry.registration();
        }
        if (!entry.hidden.isEmpty()) {
            return entry.hidden.removeLast();
        }
        try {
            entry.hidden.ensureCapacity(entry.own.size() + 1);
            Registration fresh = device.register(memory, access);
            if (fresh != null) {
                entry.own.add(fresh);
            }
            return fresh;
        } catch (OutOfMemoryError e) {
            return null;
        }
    }

    private boolean separatesKeys() {
        return maxBytes == Long.MAX_VALUE;
    }

    /** Tells whether what an entry's user has shown can be revoked. */
    public boolean canRevoke(Entry entry) {
        return separatesKeys() || entry.users == 1;
    }

    /** Undoes {@link #show} and releases the entry. On request, and if it can, this also stops the peer from reading. */
    public void hide(Entry entry, Registration shown, boolean revoke) {
        if (separatesKeys() && revoke) {
            entry.own.remove(shown);
            shown.close();
        } else if (separatesKeys()) {
            entry.hidden.add(shown);
        } else if (revoke && canRevoke(entry) && entries.remove(entry)) {
            discard(entry);
        }
        entry.release();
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
        long total = 0;
        for (Entry entry : entries) { // even a look at the weak map would change it
            Memory memory = entry.get();
            total += memory == null || entry.registration == null ? 0 : memory.byteSize();
        }
        return total;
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
        entry.own.forEach(Registration::close);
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
