package io.jfabric.runtime.collective;

import io.jfabric.Datatype;
import io.jfabric.Memory;

/** A buffer of a collective's steps that grows on demand. */
final class Scratch {
    private static final Memory EMPTY = Memory.wrap(new long[0]);

    private final Steps steps;
    private final Span span = new Span();
    private Memory memory = EMPTY;

    Scratch(Steps steps) {
        this.steps = steps;
    }

    Span of(long byteSize) {
        return span.set(atLeast(byteSize), 0, byteSize, Datatype.INT8);
    }

    Span like(Span other) {
        return span.set(atLeast(other.byteSize()), 0, other.count(), other.type());
    }

    /** Returns at least so many bytes. In a blocking call, what was returned before may then be closed. */
    Memory atLeast(long byteSize) {
        if (memory.byteSize() < byteSize) {
            memory = steps.enlarge(memory, byteSize);
        }
        return memory;
    }

    /** Lets go of the memory. */
    void clear() {
        if (memory.byteSize() > 0) {
            memory = EMPTY;
        }
    }
}
