package io.jfabric.conformance.harness;

import static java.util.Objects.requireNonNull;

import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.jfabric.hmem.DeviceBuffer;
import io.jfabric.hmem.Hmem;
import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Memory of any kind, which a test can fill and check wherever it is. */
public final class Buffer {
    /** Work on a buffer, which may be in another process. */
    @FunctionalInterface
    public interface Step extends Serializable {
        /** Does the work. */
        void run(Buffer buffer);
    }

    private final Node node;
    private final Memory memory;
    private final @Nullable DeviceBuffer onDevice;
    private @Nullable MemoryRegion region;

    Buffer(MemoryKind kind, long byteSize, Node node) {
        this.node = node;
        onDevice = kind == MemoryKind.DEVICE ? Hmem.allocate(MemoryKind.device().orElseThrow(), byteSize) : null;
        memory = switch (kind) {
            case NATIVE -> node.allocate(byteSize);
            case HEAP ->
                Memory.wrap(MemorySegment.ofArray(new long[Math.toIntExact(byteSize / Long.BYTES + 1)])
                        .asSlice(0, byteSize));
            case ALLOCATED -> node.domain().allocate(byteSize);
            case DEVICE -> requireNonNull(onDevice).memory();
        };
        if (onDevice != null) {
            clear();
        }
    }

    /** Returns the memory. */
    public Memory memory() {
        return memory;
    }

    /** Returns the memory as a region, which is registered if need be. */
    public MemoryRegion region() {
        if (region == null) {
            region = memory instanceof MemoryRegion allocated
                    ? allocated
                    : node.domain().register(memory);
        }
        return region;
    }

    /** Writes a seed's payload to the whole buffer. */
    public Buffer fill(long seed) {
        return fill(0, memory.byteSize(), seed);
    }

    /** Writes a seed's payload to a range. */
    public Buffer fill(long offset, long byteCount, long seed) {
        if (memory.isDevice()) {
            return put(offset, Payload.bytes(seed, Math.toIntExact(byteCount)));
        }
        Payload.fill(memory.segment().asSlice(offset, byteCount), seed);
        return this;
    }

    /** Writes some bytes. */
    public Buffer put(long offset, byte[] bytes) {
        Hmem.copy(Memory.wrap(bytes), 0, memory, offset, bytes.length);
        return this;
    }

    /** Zeroes the buffer. */
    public void clear() {
        put(0, new byte[Math.toIntExact(memory.byteSize())]);
    }

    /** Returns a copy of the bytes. */
    public byte[] bytes() {
        byte[] bytes = new byte[Math.toIntExact(memory.byteSize())];
        Hmem.copy(memory, 0, Memory.wrap(bytes), 0, bytes.length);
        return bytes;
    }

    /** Fails the test unless the whole buffer holds a seed's payload. */
    public void check(long seed) {
        check(0, memory.byteSize(), seed);
    }

    /** Fails the test unless a range holds a seed's payload, and every other byte is still 0. */
    public void check(long offset, long byteCount, long seed) {
        MemorySegment all = memory.isDevice() ? MemorySegment.ofArray(bytes()) : memory.segment();
        Payload.check(all.asSlice(offset, byteCount), seed);
        checkZero(all.asSlice(0, offset), "before");
        checkZero(all.asSlice(offset + byteCount), "after");
    }

    /** Fails the test unless every byte is still 0. */
    public void checkUntouched() {
        check(0, 0, 0);
    }

    private static void checkZero(MemorySegment bytes, String side) {
        if (bytes.mismatch(MemorySegment.ofArray(new byte[Math.toIntExact(bytes.byteSize())])) >= 0) {
            throw new AssertionError("bytes " + side + " the operation's range have been written");
        }
    }

    void free() {
        if (onDevice != null) {
            onDevice.close();
        }
    }
}
