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
 * Memory of any interface. Any thread may call any method; the driver's current context is left as it was found.
 *
 * <p>A method that needs a driver which is not there throws {@link FabricException} with the reason.
 */
public final class Hmem {
    private Hmem() {}

    /** Returns {@code system} and then every device interface, each live or not. This loads their drivers. */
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

    /** Returns the device that a pointer is on, or nothing if no live interface knows it. This loads the drivers. */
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
     * Makes the memory of an application's own context usable. Level Zero needs this, since it cannot tell a pointer's
     * context; CUDA does not. Close the result, once no operation uses that memory, before destroying the context.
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
     * Readies device memory for a network card, and returns it as a dma-buf if its driver exports those. This is for providers.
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
     * Writes a handle of {@link IpcCache#HANDLE_BYTES} bytes, by which an {@link IpcCache} in another process of this
     * host can reach a range of device memory.
     *
     * @return {@code false} if the driver cannot share that memory
     * @throws IllegalStateException if the range is not device memory that is still allocated
     */
    public static boolean export(Memory memory, long byteOffset, long byteCount, MemorySegment target, long at) {
        Objects.checkFromIndexSize(byteOffset, byteCount, memory.byteSize());
        return Exports.write(memory, byteOffset, byteCount, target, at);
    }
}
