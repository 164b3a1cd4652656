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
    private final MemoryDriver driver;
    private @Nullable CopyStream stream;

    private StagingBuffer(MemoryDriver driver) {
        this.driver = driver;
    }

    /** Returns a buffer for the device that some memory is on, which the caller must give back; or {@code null} if all are in use. */
    static @Nullable StagingBuffer take(Memory memory, long offset) {
        try (DeviceCopier copier = DeviceCopier.take()) {
            MemoryDriver driver = copier.locate(memory, offset, 1);
            for (int i = 0; i < ALL.length(); i++) {
                if (ALL.get(i) == null) {
                    ALL.compareAndSet(i, null, new StagingBuffer(driver));
                }
                StagingBuffer buffer = requireNonNull(ALL.get(i));
                if (buffer.driver.equals(driver) && buffer.tryTake(copier.owner)) {
                    return buffer;
                }
            }
            return null;
        }
    }

    private boolean tryTake(Allocation owner) {
        if (!taken.compareAndSet(false, true)) {
            return false;
        }
        boolean suits = false;
        try {
            if (stream == null || stream.isLost()) {
                stream = openStream(owner);
            }
            if (stream.serves(owner)) {
                stream.catchUp();
                suits = true;
            }
            return suits;
        } finally {
            taken.set(suits);
        }
    }

    private CopyStream openStream(Allocation near) {
        try {
            Optional<CopyStream> own = driver.openStream(near, bytes.address(), bytes.byteSize(), SLOTS);
            if (own.isPresent()) {
                return own.get();
            }
            boolean _ = driver.pin(near.device(), bytes.address(), bytes.byteSize());
        } catch (FabricException e) {
            new Log("io.jfabric.hmem").log(Level.DEBUG, "a staging buffer is not pinned: " + e.getMessage());
        }
        return new Synchronous(driver);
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
    private record Synchronous(MemoryDriver driver) implements CopyStream {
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
