package io.jfabric.hmem;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.jfabric.DeviceId;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.hmem.driver.IdlePool;
import io.jfabric.hmem.spi.Allocation;
import io.jfabric.hmem.spi.MemoryDriver;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The copies that involve a device. Each asks the driver who owns its pointer, every time: that finds the context, and
 * makes a false or stale pointer an exception.
 */
final class DeviceCopier implements AutoCloseable {
    private static final int STAGE_BYTES = 1 << 20;
    private static final IdlePool<DeviceCopier> IDLE = new IdlePool<>();

    /** The allocation that {@link #locate} found last. */
    final Allocation owner = new Allocation();

    private final Allocation sourceOwner = new Allocation();
    private @Nullable MemorySegment stage;

    private DeviceCopier() {}

    /** Returns a copier that the caller has to itself until it closes it. */
    static DeviceCopier take() {
        DeviceCopier idle = IDLE.take();
        return idle == null ? new DeviceCopier() : idle;
    }

    static void toHost(Memory source, long from, MemorySegment target, long to, long count) {
        if (target.isReadOnly()) {
            throw new IllegalArgumentException("cannot copy into read-only memory");
        }
        crossBus(source, from, target, to, count, false);
    }

    static void toDevice(MemorySegment source, long from, Memory target, long to, long count) {
        crossBus(target, to, source, from, count, true);
    }

    private static void crossBus(Memory device, long offset, MemorySegment host, long at, long count, boolean inward) {
        Objects.checkFromIndexSize(at, count, host.byteSize());
        if (count == 0) {
            return;
        }
        try (DeviceCopier copier = take()) {
            MemoryDriver driver = copier.locate(device, offset, count);
            long pointer = device.devicePointer() + offset;
            // An array can move, and a mapped file can shrink, which only the JVM's own copy survives.
            boolean needsStaging = !host.isNative() || host.isMapped();
            if (count >= STAGE_BYTES
                    && (needsStaging || (inward && driver.gainsFromStaging(host.address() + at)))
                    && tryOverlap(device, offset, host, at, count, inward)) {
                return;
            }
            if (needsStaging) {
                copier.stage(driver, pointer, host, at, count, inward);
                return;
            }
            var _ = host.get(JAVA_BYTE, at); // throws if the segment is closed, or another thread's
            copier.move(driver, pointer, host.address() + at, count, inward);
        } catch (FabricException e) {
            throw new IllegalStateException(e.getMessage(), e);
        } finally {
            Reference.reachabilityFence(host);
        }
    }

    /** Copies through a pinned buffer, so that the host's copies overlap with the device's; unless none is free. */
    private static boolean tryOverlap(
            Memory device, long offset, MemorySegment host, long at, long count, boolean inward) {
        Staging staging = Staging.open(device, offset, offset + count, inward);
        if (staging != null) {
            try {
                staging.move(offset, host, at, count);
            } finally {
                staging.finish();
            }
        }
        return staging != null;
    }

    private void stage(MemoryDriver driver, long pointer, MemorySegment host, long at, long count, boolean inward) {
        MemorySegment buffer = stagingBuffer();
        for (long done = 0; done < count; done += STAGE_BYTES) {
            long run = Math.min(STAGE_BYTES, count - done);
            if (inward) {
                MemorySegment.copy(host, at + done, buffer, 0, run);
            }
            move(driver, pointer + done, buffer.address(), run, inward);
            if (!inward) {
                MemorySegment.copy(buffer, 0, host, at + done, run);
            }
        }
    }

    private void move(MemoryDriver driver, long pointer, long hostAddress, long count, boolean inward) {
        if (inward) {
            driver.copyIn(owner, pointer, hostAddress, count);
        } else {
            driver.copyOut(owner, pointer, hostAddress, count);
        }
    }

    @SuppressWarnings("ReferenceEquality") // there is one driver for each interface
    static void between(Memory source, long from, Memory target, long to, long count) {
        if (count == 0) {
            return;
        }
        try (DeviceCopier copier = take()) {
            MemoryDriver reader = locate(source, from, count, copier.sourceOwner);
            MemoryDriver writer = copier.locate(target, to, count);
            long sourcePointer = source.devicePointer() + from;
            long targetPointer = target.devicePointer() + to;
            if (reader == writer
                    && writer.copy(copier.sourceOwner, sourcePointer, copier.owner, targetPointer, count)) {
                return;
            }
            long staging = copier.stagingBuffer().address();
            for (long done = 0; done < count; done += STAGE_BYTES) {
                long run = Math.min(STAGE_BYTES, count - done);
                reader.copyOut(copier.sourceOwner, sourcePointer + done, staging, run);
                writer.copyIn(copier.owner, targetPointer + done, staging, run);
            }
        } catch (FabricException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    /** Finds the {@link #owner} of a range, and returns its driver. */
    MemoryDriver locate(Memory memory, long offset, long count) {
        return locate(memory, offset, count, owner);
    }

    private static MemoryDriver locate(Memory memory, long offset, long count, Allocation found) {
        DeviceId device = memory.deviceId();
        if (device == null || !memory.isAlive()) {
            throw new IllegalStateException(
                    device == null ? memory + " is not on a device" : "the memory has been closed");
        }
        MemoryDriver driver = Drivers.get(device.interfaceName());
        long pointer = memory.devicePointer() + offset;
        if (!driver.identify(pointer, found) || count > found.base() + found.byteSize() - pointer) {
            throw new IllegalStateException("the " + count + " bytes at 0x" + Long.toHexString(pointer)
                    + " are not within one " + device.interfaceName() + " allocation");
        }
        return driver;
    }

    private MemorySegment stagingBuffer() {
        if (stage == null) {
            stage = Arena.ofAuto().allocate(STAGE_BYTES, 4096);
        }
        return stage;
    }

    @Override
    public void close() {
        var _ = IDLE.offer(this);
    }
}
