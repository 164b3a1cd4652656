package io.jfabric.bufpool;

import java.lang.foreign.MemorySegment;

/**
 * Callbacks for when a pool allocates or frees a chunk. A provider uses them to register each chunk with a device once.
 */
public interface ChunkHook {
    /**
     * Registers a new chunk, before any of its buffers is lent. If this throws, the chunk is freed and the pool is
     * unchanged.
     *
     * @return a value that the chunk's buffers report as their {@link PooledBuffer#registration()}
     */
    long register(MemorySegment chunk);

    /** Unregisters a chunk, just before the pool frees it. */
    void unregister(MemorySegment chunk, long registration);
}
