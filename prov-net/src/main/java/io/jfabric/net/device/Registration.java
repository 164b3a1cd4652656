package io.jfabric.net.device;

import io.jfabric.Memory;
import java.lang.foreign.MemorySegment;

/** Memory that a device may use. It does not keep its {@link Memory} reachable. */
public final class Registration implements AutoCloseable {
    private final MemorySegment segment;
    private final long address;
    private final int localKey;
    private final long remoteKey;
    private final Runnable deregister;
    private boolean closed;

    /**
     * Describes a registration.
     *
     * @param localKey whatever the device wants to find in the requests that use this memory
     * @param remoteKey what peers must name in their reads and writes
     * @param deregister is run once, when the engine closes this; no peer's access may touch the memory afterwards
     */
    public Registration(Memory memory, int localKey, long remoteKey, Runnable deregister) {
        segment = memory.isDevice() ? MemorySegment.NULL : memory.segment();
        address = memory.isDevice() ? memory.devicePointer() : segment.address();
        this.localKey = localKey;
        this.remoteKey = remoteKey;
        this.deregister = deregister;
    }

    /**
     * Returns the bytes, which are none if they are on a GPU. If they are a program's own, a copy may throw what any
     * access to a segment may.
     *
     * @throws IllegalStateException if this has been closed
     */
    public MemorySegment segment() {
        if (closed) {
            throw new IllegalStateException("the memory is no longer registered");
        }
        return segment;
    }

    /** Returns the virtual address of the first byte. */
    public long address() {
        return address;
    }

    /** Returns the key for this device's own requests. */
    public int localKey() {
        return localKey;
    }

    /** Returns the key for peers. */
    public long remoteKey() {
        return remoteKey;
    }

    /** Tells whether this has been closed. */
    public boolean isClosed() {
        return closed;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            deregister.run();
        }
    }
}
