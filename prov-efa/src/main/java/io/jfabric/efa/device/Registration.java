package io.jfabric.efa.device;

import io.jfabric.Memory;
import java.lang.foreign.MemorySegment;

/** Memory that a device may use. It does not keep its {@link Memory} reachable. */
public final class Registration implements AutoCloseable {

    /** What a request has in place of a buffer that has been taken from it. */
    public static final Registration CLOSED = new Registration(Memory.NONE, 0, 0, () -> {});

    static {
        CLOSED.close();
    }

    /** The bytes, which are none if they are on a GPU. */
    public final MemorySegment segment;

    public final long address;
    public final int localKey;
    public final long remoteKey;

    private final Runnable deregister;
    private boolean closed;

    /** Describes a registration, which {@code deregister} ends. */
    public Registration(Memory memory, int localKey, long remoteKey, Runnable deregister) {
        segment = memory.isDevice() ? MemorySegment.NULL : memory.segment();
        address = memory.isDevice() ? memory.devicePointer() : segment.address();
        this.localKey = localKey;
        this.remoteKey = remoteKey;
        this.deregister = deregister;
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            deregister.run();
        }
    }

    /** The memory, for a copy that must fail once it is no longer registered. */
    public MemorySegment openSegment() {
        if (closed) {
            throw new IllegalStateException("the memory is no longer registered");
        }
        return segment;
    }
}
