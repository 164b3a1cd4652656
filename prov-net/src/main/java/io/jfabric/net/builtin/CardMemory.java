package io.jfabric.net.builtin;

import io.jfabric.FabricException;
import io.jfabric.Memory;

/** A card's context that can allocate memory on the card, where the processor cannot address that. */
public interface CardMemory {
    /** Device memory, and what frees it once it is no longer registered. */
    record Block(Memory memory, Runnable free) {}

    /** Allocates a zeroed block, or throws a {@link FabricException}. */
    Block allocate(long byteSize);
}
