package io.jfabric.hmem;

import io.jfabric.DeviceId;
import io.jfabric.Memory;
import io.jfabric.hmem.spi.MemoryDriver;
import java.lang.foreign.Arena;

/** An allocation of device memory, made by {@link Hmem#allocate}. Close it to free the memory. */
public final class DeviceBuffer implements AutoCloseable {
    private final Memory memory;
    private final Lease allocation;

    @SuppressWarnings("MustBeClosedChecker") // the lease closes it
    DeviceBuffer(MemoryDriver driver, DeviceId device, long byteSize) {
        long pointer = driver.allocate(device.index(), Math.max(1, byteSize));
        Arena lifetime = Arena.ofShared();
        memory = Memory.device(device, pointer, byteSize, lifetime.scope());
        allocation = new Lease(() -> {
            lifetime.close();
            driver.free(device.index(), pointer);
        });
    }

    /** Returns the memory, which is alive until this buffer is closed. */
    public Memory memory() {
        return memory;
    }

    /** Frees the memory. Operations that still need it fail. Closing again does nothing. */
    @Override
    public void close() {
        allocation.close();
    }
}
