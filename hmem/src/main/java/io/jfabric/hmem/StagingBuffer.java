package io.jfabric.hmem;

import static java.util.Objects.requireNonNull;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.hmem.spi.Allocation;
import io.jfabric.hmem.spi.CopyStream;
import io.jfabric.hmem.spi.MemoryDriver;
import io.jfabric.os.Linux;
import io.jfabric.os.Log;
import java.lang.System.Logger.Level;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * A pinned buffer of a few slots, with the stream that copies them to or from a device. The buffers of a process are made as they
 * are needed, and kept.
 */
final class StagingBuffer {
    static final int SLOTS = 4;
    static final int SLOT_BYTES = 256 << 10;

    private static final AtomicReferenceArray<@Nullable StagingBuffer> ALL = new AtomicReferenceArray<>(32);

    final MemorySegment bytes = Arena.ofAuto().allocate((long) SLOTS * SLOT_BYTES, Linux.pageSize());
    final Staging staging = new Staging(this);
    private final AtomicBoolean taken = new AtomicBoolean();
    private final boolean[] underWay = new boolean[SLOTS];
    private @Nullable MemoryDriver driver;
    private @Nullable CopyStream stream;

    /** Returns a buffer for the device that some memory is on, which the caller must give back; or {@code null} if none can be had. */
    static @Nullable StagingBuffer take(Memory memory, long offset) {
        try (DeviceCopier copier = DeviceCopier.take()) {
            MemoryDriver driver = copier.locate(memory, offset, 1);
            StagingBuffer suitable = find(driver, copier.owner, false);
            return suitable != null ? suitable : find(driver, copier.owner, true);
        } catch (OutOfMemoryError e) {
            return null;
        }
    }

    private static @Nullable StagingBuffer find(MemoryDriver driver, Allocation owner, boolean takesAnothers) {
        for (int i = 0; i < ALL.length(); i++) {
            if (ALL.get(i) == null) {
                ALL.compareAndSet(i, null, new StagingBuffer());
            }
            StagingBuffer buffer = requireNonNull(ALL.get(i));
            if (buffer.tryTake(driver, owner, takesAnothers)) {
                return buffer;
            }
        }
        return null;
    }

    private boolean tryTake(MemoryDriver wanted, Allocation owner, boolean takesAnothers) {
        if (taken.get() || !taken.compareAndSet(false, true)) {
            return false;
        }
        boolean suits = false;
        try {
            CopyStream old = stream;
            boolean anothers = old != null && !(wanted.equals(driver) && old.serves(owner));
            if (anothers && !takesAnothers) {
                return false;
            }
            if (old == null || anothers || old.isLost()) {
                stream = null;
                if (old != null && !old.isLost()) {
                    old.close();
                }
                driver = wanted;
                stream = openStream(wanted, owner);
            }
            requireNonNull(stream).catchUp();
            suits = true;
            return true;
        } finally {
            taken.set(suits);
        }
    }

    private CopyStream openStream(MemoryDriver opener, Allocation near) {
        int device = near.device();
        try {
            Optional<CopyStream> own = opener.openStream(near, bytes.address(), bytes.byteSize(), SLOTS);
            if (own.isPresent()) {
                return own.get();
            }
            if (opener.pin(device, bytes.address(), bytes.byteSize())) {
                return new Synchronous(opener, () -> opener.unpin(device, bytes.address()));
            }
        } catch (FabricException e) {
            new Log("io.jfabric.hmem").log(Level.DEBUG, "a staging buffer is not pinned: " + e.getMessage());
        }
        return new Synchronous(opener, () -> {});
    }

    static long offsetOf(int slot) {
        return (long) slot * SLOT_BYTES;
    }

    /** Starts to copy the first bytes of a slot, which has no other copy under way, to or from a device. */
    void start(int slot, Memory memory, long offset, int count, boolean inward) {
        try (DeviceCopier copier = DeviceCopier.take()) {
            var _ = copier.locate(memory, offset, count);
            CopyStream copies = requireNonNull(stream);
            if (inward) {
                copies.startIn(
                        slot, copier.owner, memory.devicePointer() + offset, bytes.address() + offsetOf(slot), count);
            } else {
                copies.startOut(
                        slot, copier.owner, memory.devicePointer() + offset, bytes.address() + offsetOf(slot), count);
            }
            underWay[slot] = true;
        }
    }

    void await(int slot) {
        if (underWay[slot]) {
            underWay[slot] = false;
            if (requireNonNull(stream).isLost()) {
                throw new FabricException(Errno.EFAULT, "the memory's context has been destroyed");
            }
            stream.await(slot);
        }
    }

    /** Gives this buffer back, after its copies. It throws the first failure of those. */
    void giveBack() {
        FabricException failure = null;
        for (int slot = 0; slot < SLOTS; slot++) {
            try {
                await(slot);
            } catch (FabricException e) {
                failure = failure == null ? e : failure;
            }
        }
        taken.set(false);
        if (failure != null) {
            throw failure;
        }
    }

    /** Stands in where a driver has no streams. Its copies are still fewer and longer than the caller's. */
    private record Synchronous(MemoryDriver driver, Runnable unpin) implements CopyStream {
        @Override
        public void close() {
            unpin.run();
        }

        @Override
        public boolean serves(Allocation owner) {
            return true;
        }

        @Override
        public void startIn(int slot, Allocation owner, long pointer, long hostAddress, long byteCount) {
            driver.copyIn(owner, pointer, hostAddress, byteCount);
        }

        @Override
        public void startOut(int slot, Allocation owner, long pointer, long hostAddress, long byteCount) {
            driver.copyOut(owner, pointer, hostAddress, byteCount);
        }
    }
}
