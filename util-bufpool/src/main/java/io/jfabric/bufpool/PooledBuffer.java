package io.jfabric.bufpool;

import java.lang.foreign.MemorySegment;

/**
 * One entry of a {@link BufferPool}: {@link PoolGeometry#objectSize()} bytes at {@link #offset()} in
 * {@link #chunk()}. The same object is lent again after its release, with whatever its last user left in it.
 */
public final class PooledBuffer {
    final BufferPool pool;
    boolean lent;

    private final int index;
    private final ChunkSource.Chunk chunk;
    private final long offset;

    PooledBuffer(BufferPool pool, int index, ChunkSource.Chunk chunk, long offset) {
        this.pool = pool;
        this.index = index;
        this.chunk = chunk;
        this.offset = offset;
    }

    /** Returns the index by which {@link BufferPool#get} finds this buffer. Indexes are dense and start at 0. */
    public int index() {
        return index;
    }

    /** Returns the whole chunk that holds this buffer. */
    public MemorySegment chunk() {
        return chunk.memory();
    }

    /** Returns where this buffer starts in its chunk. */
    public long offset() {
        return offset;
    }

    /** Returns the value that {@link ChunkHook#register} returned for this buffer's chunk, or 0 if there is no hook. */
    public long registration() {
        return chunk.registration();
    }

    /** Returns this buffer alone, as a new slice. Code that must not allocate uses the chunk and the offset. */
    public MemorySegment slice() {
        return chunk().asSlice(offset, pool.geometry().objectSize());
    }
}
