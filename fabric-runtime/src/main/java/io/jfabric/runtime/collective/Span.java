package io.jfabric.runtime.collective;

import io.jfabric.Datatype;
import io.jfabric.Memory;
import io.jfabric.runtime.Values;
import org.jspecify.annotations.Nullable;

/** Contiguous elements, in the application's memory or in scratch space. Reused. */
final class Span {
    static final Span NONE = new Span();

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

    /** Takes some values where they lie in some memory, or with none a packed copy. A target is packed as well, since a collective may read it or fill only parts of it. */
    Span over(Values values, @Nullable Memory inPlace, Scratch scratch) {
        if (inPlace != null) {
            return set(inPlace, values.byteOffset(), values.count(), values.type());
        }
        Memory packed = scratch.atLeast(values.byteSize());
        values.pack(packed, 0);
        return set(packed, 0, values.count(), values.type());
    }
}
