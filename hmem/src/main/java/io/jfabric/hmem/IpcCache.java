package io.jfabric.hmem;

import static java.util.Objects.requireNonNull;

import io.jfabric.DeviceId;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.hmem.spi.MemoryDriver;
import io.jfabric.os.Log;
import java.lang.System.Logger.Level;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Copies from device memory that other processes of this host have {@linkplain Hmem#export exported}.
 *
 * <p>Opening an allocation is slow, so the most recently used stay open. The cache identifies them by allocation and
 * never by address alone, because an address can be reused. An open allocation occupies device memory even after its
 * owner has freed it, so one that has not been read for 5 to 10 seconds is closed. Any thread may use a cache.
 */
public final class IpcCache implements AutoCloseable {
    /** The length in bytes of the handle that {@link Hmem#export} writes. */
    public static final int HANDLE_BYTES = HandleLayout.BYTES;

    private static final Executor LATER =
            CompletableFuture.delayedExecutor(5, TimeUnit.SECONDS, Thread::startVirtualThread);

    private final int capacity;

    /** The most recently used is last. */
    private final List<Import> imports = new ArrayList<>();

    /** How many of the first imports have not been used since the last sweep. */
    private int idle;

    private boolean sweeps;
    private boolean hasLogged;

    /**
     * An allocation of a process, which may be this one.
     *
     * @param memory where it is here, or {@code null} if it could not be opened
     * @param localId its id here, which changes if its context is destroyed and the address reused
     */
    private record Import(
            long exporter,
            long id,
            long base,
            long size,
            int pid,
            DeviceId device,
            @Nullable Memory memory,
            long localId) {
        /** The allocations of a driver's pool share an id, and differ in their range. */
        boolean isNamedBy(MemorySegment handle, long at) {
            return exporter == HandleLayout.get(handle, at, HandleLayout.EXPORTER)
                    && id == HandleLayout.get(handle, at, HandleLayout.ID)
                    && base == HandleLayout.get(handle, at, HandleLayout.BASE)
                    && size == HandleLayout.get(handle, at, HandleLayout.SIZE);
        }
    }

    /** Makes a cache that keeps up to {@code capacity} allocations open. */
    public IpcCache(int capacity) {
        if (capacity < 1) {
            throw new IllegalArgumentException("the capacity must be at least 1, not " + capacity);
        }
        this.capacity = capacity;
    }

    /**
     * Copies bytes of an exported range to a cursor, and returns when they are there. The cursor's position must be in
     * device memory. The range's handle is at offset {@code at} in {@code handle}.
     *
     * @param pid the exporter's process id as seen from here, or 0
     * @param skip the offset in the exported range of the first byte to copy
     * @return {@code false} if the bytes cannot be copied this way, so that the caller must get them by other means.
     *     The cursor's position is then undefined
     */
    public synchronized boolean read(MemorySegment handle, long at, int pid, long skip, IoCursor target, long count) {
        DeviceId device = target.currentMemory().deviceId();
        if (device == null || !HandleLayout.isOfInterface(handle, at, device.interfaceName())) {
            return false;
        }
        try {
            Memory source = find(handle, at, pid, device, target).memory();
            long from = HandleLayout.get(handle, at, HandleLayout.OFFSET) + skip;
            if (source == null || from < 0 || from > source.byteSize() - count) {
                return false;
            }
            target.write(source, from, count);
            return true;
        } catch (IllegalStateException | FabricException e) {
            logOnce(e);
            return false;
        }
    }

    private Import find(MemorySegment handle, long at, int pid, DeviceId device, IoCursor target) {
        for (int i = imports.size() - 1; i >= 0; i--) {
            Import known = imports.get(i);
            if (known.isNamedBy(handle, at) && known.device().equals(device)) {
                remove(i);
                if (known.memory() == null || isIntact(known, false)) {
                    imports.add(known);
                    return known;
                }
            }
        }
        return open(handle, at, pid, device, target);
    }

    private Import open(MemorySegment handle, long at, int pid, DeviceId device, IoCursor target) {
        long exporter = HandleLayout.get(handle, at, HandleLayout.EXPORTER);
        long id = HandleLayout.get(handle, at, HandleLayout.ID);
        long base = HandleLayout.get(handle, at, HandleLayout.BASE);
        long size = Math.max(0, HandleLayout.get(handle, at, HandleLayout.SIZE));
        // What overlaps has been freed, and a driver may refuse to map its successor beside it.
        evict(old -> old.exporter() == exporter
                && !old.isNamedBy(handle, at)
                && old.base() < base + size
                && base < old.base() + old.size());
        if (imports.size() == capacity) {
            unmap(remove(0));
        }
        Memory memory = null;
        long localId = id;
        try (DeviceCopier copier = DeviceCopier.take()) {
            MemoryDriver driver = copier.locate(target.currentMemory(), target.currentOffset(), 1);
            boolean own = exporter == Exports.SELF; // which no driver opens
            memory = Memory.device(
                    device, own ? base : driver.open(HandleLayout.driversHandle(handle, at), pid, copier.owner), size);
            copier.locate(memory, 0, 0);
            localId = copier.owner.id();
        } catch (FabricException e) {
            logOnce(e);
        }
        imports.add(new Import(exporter, id, base, size, pid, device, memory, localId));
        if (!sweeps) {
            sweeps = true;
            LATER.execute(this::sweep);
        }
        return imports.getLast();
    }

    private Import remove(int index) {
        idle -= index < idle ? 1 : 0;
        return imports.remove(index);
    }

    private synchronized void sweep() {
        while (idle > 0) {
            unmap(remove(0));
        }
        idle = imports.size();
        sweeps = idle > 0;
        if (sweeps) {
            LATER.execute(this::sweep);
        }
    }

    /** Tells whether an import's address still means what it did, and if so closes it on request. */
    private static boolean isIntact(Import opened, boolean thenClose) {
        try (DeviceCopier copier = DeviceCopier.take()) {
            MemoryDriver driver = copier.locate(requireNonNull(opened.memory()), 0, 0);
            boolean intact = copier.owner.id() == opened.localId();
            if (intact && thenClose) {
                driver.close(copier.owner);
            }
            return intact;
        } catch (IllegalStateException | FabricException goneWithItsContext) {
            return false;
        }
    }

    private static void unmap(Import opened) {
        if (opened.memory() != null && opened.exporter() != Exports.SELF) {
            var _ = isIntact(opened, true);
        }
    }

    private synchronized void evict(Predicate<Import> test) {
        for (int i = imports.size() - 1; i >= 0; i--) {
            if (test.test(imports.get(i))) {
                unmap(remove(i));
            }
        }
    }

    private void logOnce(RuntimeException cause) {
        if (!hasLogged) {
            hasLogged = true;
            new Log("io.jfabric.hmem")
                    .log(Level.INFO, "device memory goes through the host, since IPC failed: " + cause.getMessage());
        }
    }

    /** Closes the open allocations that a process exported. */
    public void forget(int pid) {
        evict(opened -> opened.pid() == pid);
    }

    /** Closes every allocation. The cache can be used again. */
    @Override
    public void close() {
        evict(_ -> true);
    }
}
