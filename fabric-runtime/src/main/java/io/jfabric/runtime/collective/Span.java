package io.jfabric.runtime.collective;

import io.jfabric.Datatype;
import io.jfabric.Memory;

/** Contiguous elements, in the application's memory or in scratch space. Reused. */
final class Span {
    private Memory memory = Memory.NONE;
    private long byteOffset;
    private long count;
    private Datatype type = Datatype.INT8;

    /** Storing a reference can cost the collector's barrier a full fence, and most calls give the last one's buffers. */
    @SuppressWarnings("ReferenceEquality")
    Span set(Memory newMemory, long newOffset, long newCount, Datatype newType) {
        if (memory != newMemory || type != newType) {
            memory = newMemory;
            type = newType;
        }
        byteOffset = newOffset;
        count = newCount;
        return this;
    }

    Memory memory() {
        return memory;
    }

    long byteOffset() {
        return byteOffset;
    }

    long count() {
        return count;
    }

    long byteSize() {
        return count * type.byteSize();
    }

    Datatype type() {
        return type;
    }
}
