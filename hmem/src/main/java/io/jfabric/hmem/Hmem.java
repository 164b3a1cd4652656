package io.jfabric.hmem;

import io.jfabric.DeviceId;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.hmem.spi.Allocation;
import io.jfabric.hmem.spi.DmaBuf;
import io.jfabric.hmem.spi.MemoryDriver;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Allocates device memory, and copies between any kinds of host and device memory. Any thread may call any method. Each
 * method leaves the thread's current driver context unchanged.
 *
 * <p>A method that needs a driver which is not there throws {@link FabricException} with the reason.
 */
public final class Hmem {
    private Hmem() {}

    /**
     * Lists the memory interfaces, and whether each can be used. The first is {@code system}, which is host memory.
     * This loads the drivers of the others.
     */
    public static List<InterfaceStatus> interfaces() {
        List<InterfaceStatus> all = new ArrayList<>(List.of(new InterfaceStatus("system", 0, null)));
        for (String name : Drivers.names()) {
            try {
                all.add(new InterfaceStatus(name, Drivers.get(name).deviceCount(), null));
            } catch (FabricException e) {
                all.add(new InterfaceStatus(name, 0, String.valueOf(e.getMessage())));
            }
        }
        return List.copyOf(all);
    }

    /** Allocates device memory, whose contents are undefined. */
    public static DeviceBuffer allocate(DeviceId device, long byteSize) {
        if (byteSize < 0) {
            throw new IllegalArgumentException("the size is negative: " + byteSize);
        }
        return new DeviceBuffer(Drivers.get(device), device, byteSize);
    }

    /**
     * Copies between memory of any two kinds, and returns when the bytes are there. Device ranges must not overlap.
     *
     * @throws IllegalStateException if either memory is closed, or its device refuses the copy
     */
    public static void copy(Memory source, long sourceOffset, Memory target, long targetOffset, long byteCount) {
        Objects.checkFromIndexSize(sourceOffset, byteCount, source.byteSize());
        Objects.checkFromIndexSize(targetOffset, byteCount, target.byteSize());
        IoCursor.copy(source, sourceOffset, target, targetOffset, byteCount);
    }

    /** Returns the device that a pointer is on, or nothing if no usable interface knows it. This loads the drivers. */
    public static Optional<DeviceId> identify(long pointer) {
        Allocation found = new Allocation();
        for (InterfaceStatus status : interfaces()) {
            if (status.deviceCount() > 0 && Drivers.get(status.name()).identify(pointer, found)) {
                return Optional.of(new DeviceId(status.name(), found.device()));
            }
        }
        return Optional.empty();
    }

    /**
     * Pins native memory, so that a device's copies to and from it are faster. Close the result before the segment's
     * arena. With a driver that cannot pin, this does nothing.
     */
    public static Lease pin(DeviceId device, MemorySegment host) {
        if (!host.isNative() || !host.scope().isAlive()) {
            throw new IllegalArgumentException("only native memory that is still open can be pinned");
        }
        MemoryDriver driver = Drivers.get(device);
        boolean pinned = host.byteSize() > 0 && driver.pin(device.index(), host.address(), host.byteSize());
        return new Lease(pinned ? () -> driver.unpin(device.index(), host.address()) : () -> {});
    }

    /**
     * Tells a driver about a context that the application has created, so that memory from that context can be used.
     * Level Zero needs this, because it cannot find a pointer's context. CUDA does not need it. Close the result after
     * the last operation on that memory has ended, and before you destroy the context.
     */
    public static Lease adoptContext(String interfaceName, long context) {
        MemoryDriver driver = Drivers.get(new DeviceId(interfaceName, 0));
        driver.adoptContext(context);
        return new Lease(() -> driver.releaseContext(context));
    }

    /** Returns the PCI address of a device, such as {@code 0000:10:1c.0}, if its driver gives it. */
    public static Optional<String> pciAddress(DeviceId device) {
        return Drivers.get(device).pciAddress(device.index());
    }

    /**
     * Prepares device memory for access by a network card. Returns the memory as a dma-buf, if its driver can export
     * one. This is for providers.
     *
     * @throws IllegalStateException if it is not device memory that is still allocated
     */
    public static Optional<DmaBuf> prepareForCard(Memory memory) {
        try (DeviceCopier copier = DeviceCopier.take()) {
            MemoryDriver driver = copier.locate(memory, 0, memory.byteSize());

            driver.prepareForPeers(copier.owner);
            return driver.exportDmaBuf(copier.owner, memory.devicePointer(), memory.byteSize());
        } catch (FabricException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    /**
     * Exports a range of device memory to other processes on this host. The call writes a handle of
     * {@link IpcCache#HANDLE_BYTES} bytes to {@code target} at offset {@code at}. Another process passes that handle to
     * its {@link IpcCache} to read the range.
     *
     * @return {@code false} if the driver cannot share that memory
     * @throws IllegalStateException if the range is not device memory that is still allocated
     */
    public static boolean export(Memory memory, long byteOffset, long byteCount, MemorySegment target, long at) {
        Objects.checkFromIndexSize(byteOffset, byteCount, memory.byteSize());
        return Exports.write(memory, byteOffset, byteCount, target, at);
    }
}
