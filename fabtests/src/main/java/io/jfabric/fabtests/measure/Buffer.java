package io.jfabric.fabtests.measure;

import io.jfabric.Domain;
import io.jfabric.Memory;
import io.jfabric.hmem.DeviceBuffer;
import io.jfabric.hmem.Hmem;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Memory of the kind that a plan asks for, which can be filled and checked wherever it is. */
final class Buffer implements AutoCloseable {
    private static final int PAGE = 4096;

    final Memory memory;
    private final @Nullable DeviceBuffer onDevice;

    /** The memory itself, or for a device a copy of it. */
    private final Memory onHost;

    Buffer(Plan plan, long byteSize, Domain domain, Arena arena) {
        onDevice = plan.device() == null ? null : Hmem.allocate(plan.device(), byteSize);
        onHost = onDevice == null
                ? plan.memory().allocate(byteSize, domain, arena)
                : Memory.wrap(arena.allocate(byteSize, PAGE));
        memory = onDevice == null ? onHost : onDevice.memory();
        onHost.segment().fill((byte) 1); // untouched pages would all be the kernel's one page of zeros
        publish(0, byteSize);
    }

    void fill(long offset, long size, long transfer) {
        BytePattern.fill(onHost.segment(), offset, size, transfer);
        publish(offset, size);
    }

    void check(long offset, long size, long transfer) {
        BytePattern.check(view(offset, size), offset, size, transfer);
    }

    boolean holds(long offset, long size, long transfer) {
        return BytePattern.mismatch(view(offset, size), offset, size, transfer) == size;
    }

    /** Returns the whole buffer on the host, where a range of it is up to date. */
    MemorySegment view(long offset, long size) {
        if (onDevice != null) {
            Hmem.copy(memory, offset, onHost, offset, size);
        }
        return onHost.segment();
    }

    /** Makes a range of the {@link #view} that of the memory. */
    void publish(long offset, long size) {
        if (onDevice != null) {
            Hmem.copy(onHost, offset, memory, offset, size);
        }
    }

    @Override
    public void close() {
        if (onDevice != null) {
            onDevice.close();
        }
    }
}
