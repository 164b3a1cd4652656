package io.jfabric.fabtests.measure;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.jfabric.Domain;
import io.jfabric.Memory;
import io.jfabric.fabtests.control.TestFailure;
import io.jfabric.hmem.DeviceBuffer;
import io.jfabric.hmem.Hmem;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Memory of the kind that a plan asks for, which can be filled and checked wherever it is. */
final class Buffer implements AutoCloseable {
    private static final int PAGE = 4096;

    final Memory memory;
    private final Dialect dialect;
    private final @Nullable DeviceBuffer onDevice;

    /** The memory itself, or for a device a copy of it. */
    private final Memory onHost;

    Buffer(Plan plan, long byteSize, Domain domain, Arena arena) {
        dialect = plan.dialect();
        onDevice = plan.device() == null ? null : Hmem.allocate(plan.device(), byteSize);
        onHost = onDevice == null
                ? plan.memory().allocate(byteSize, domain, arena)
                : Memory.wrap(arena.allocate(byteSize, PAGE));
        memory = onDevice == null ? onHost : onDevice.memory();
        onHost.segment().fill((byte) 1); // untouched pages would all be the kernel's one page of zeros
        publish(0, byteSize);
    }

    void fill(long offset, long size, long transfer) {
        dialect.fill(onHost.segment().asSlice(offset, size), transfer);
        publish(offset, size);
    }

    /** What libfabric sends never changes, so what has been checked is cleared, lest it pass for the next transfer. */
    void check(long offset, long size, long transfer) {
        long at = mismatch(offset, size, transfer);
        if (at >= 0) {
            throw new TestFailure("wrong data: byte " + at + " of " + size + " in transfer " + transfer
                    + (dialect == Dialect.JFABRIC ? "" : "; does the other side check its data too?"));
        }
        if (dialect == Dialect.FABTESTS) {
            onHost.segment().asSlice(offset, size).fill((byte) 0);
            publish(offset, size);
        }
    }

    long mismatch(long offset, long size, long transfer) {
        return dialect.mismatch(view(offset, size).asSlice(offset, size), transfer);
    }

    void setByte(long offset, byte value) {
        onHost.segment().set(JAVA_BYTE, offset, value);
        publish(offset, 1);
    }

    /** Returns the whole buffer on the host, where a range of it is up to date. */
    MemorySegment view(long offset, long size) {
        if (onDevice != null) {
            Hmem.copy(memory, offset, onHost, offset, size);
        }
        return onHost.segment();
    }

    private void publish(long offset, long size) {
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
