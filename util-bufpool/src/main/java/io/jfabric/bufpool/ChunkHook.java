package io.jfabric.bufpool;

import java.lang.foreign.MemorySegment;

/** Sees each chunk of a pool come and go, so that a provider can register it with a device once. */
public interface ChunkHook {
    /**
     * Takes a new chunk before any of its buffers is lent. If this throws, the chunk is freed and the pool is as
     * before.
     *
     * @return a value that the chunk's buffers report as their {@link PooledBuffer#registration()}
     */
    long register(MemorySegment chunk);

    /** Takes a chunk just before the pool frees it. */
    void unregister(MemorySegment chunk, long registration);
}
