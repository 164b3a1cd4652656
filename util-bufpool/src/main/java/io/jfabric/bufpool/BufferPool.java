package io.jfabric.bufpool;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A pool of fixed-size off-heap buffers. It grows one chunk of buffers at a time, up to a cap. Acquiring and releasing
 * take constant time, and allocate nothing unless the pool grows. Memory goes back to the system when the pool is
 * closed.
 *
 * <p>A pool is not thread-safe: one thread at a time may use it.
 */
public final class BufferPool implements AutoCloseable {
    private static final PooledBuffer[] NO_BUFFERS = {};

    private final PoolGeometry geometry;
    private final ChunkSource chunks;
    private final int maxEntries;
    private final boolean tracksLeaks;

    private PooledBuffer[] buffers = NO_BUFFERS;
    private int capacity;

    /** A stack of indexes, so that the buffer used last, which is still in the cache, is lent first. */
    private int[] free = {};

    /** The chunk whose buffers there was no heap for. */
    private ChunkSource.@Nullable Chunk undivided;

    private int freeCount;
    private boolean closed;

    private BufferPool(Builder builder) {
        geometry = PoolGeometry.derive(
                builder.objectSize,
                builder.alignment,
                Math.max(builder.allocationAlignment, ChunkSource.granularity(builder.backing)),
                builder.minChunkCount);
        int count = geometry.chunkCount();
        maxEntries = Math.min(Math.ceilDiv(builder.maxEntries, count), PoolGeometry.LIMIT / count) * count;
        tracksLeaks = builder.tracksLeaks;
        chunks = new ChunkSource(builder.backing, geometry, builder.hook);
    }

    /** Returns a builder for a pool of buffers of {@code objectSize} bytes. */
    public static Builder builder(int objectSize) {
        return new Builder(objectSize);
    }

    /**
     * Lends a buffer, or returns {@code null} if the pool is at its cap and all are lent.
     *
     * @throws OutOfMemoryError if the pool must grow and the system has no room
     */
    public @Nullable PooledBuffer tryAcquire() {
        if (freeCount == 0 && !grow()) {
            return null;
        }
        PooledBuffer buffer = buffers[free[--freeCount]];
        buffer.lent = true;
        return buffer;
    }

    /**
     * Takes a buffer back.
     *
     * @throws IllegalArgumentException if the buffer belongs to another pool
     * @throws IllegalStateException if it is not lent, or this pool is closed
     */
    @SuppressWarnings("ReferenceEquality")
    public void release(PooledBuffer buffer) {
        if (buffer.pool != this) {
            throw new IllegalArgumentException("buffer " + buffer.index() + " belongs to another pool");
        }
        checkOpen();
        if (!buffer.lent) {
            throw new IllegalStateException("buffer " + buffer.index() + " has been released already");
        }
        buffer.lent = false;
        free[freeCount++] = buffer.index();
    }

    /** Returns the buffer with an index below {@link #capacity()}, lent or not. */
    public PooledBuffer get(int index) {
        return buffers[Objects.checkIndex(index, capacity)];
    }

    /** Returns the sizes and alignments of this pool's buffers and chunks. */
    public PoolGeometry geometry() {
        return geometry;
    }

    /** Returns the number of buffers that the pool has grown to. */
    public int capacity() {
        return capacity;
    }

    /** Returns the most buffers that the pool can have, rounded up to whole chunks. */
    public int maxEntries() {
        return maxEntries;
    }

    /** Returns the number of buffers that are lent. */
    public int lentCount() {
        return capacity - freeCount;
    }

    private boolean grow() {
        checkOpen();
        if (capacity == maxEntries) {
            return false;
        }
        int count = geometry.chunkCount();
        if (capacity + count > buffers.length) {
            int length = Math.clamp(2L * buffers.length, capacity + count, maxEntries);
            free = new int[length];
            buffers = Arrays.copyOf(buffers, length);
        }
        if (undivided == null) {
            undivided = chunks.allocate();
        }
        for (int i = 0; i < count; i++) {
            buffers[capacity + i] = new PooledBuffer(this, capacity + i, undivided, (long) i * geometry.entrySize());
        }
        undivided = null;
        for (int i = count - 1; i >= 0; i--) {
            free[freeCount++] = capacity + i;
        }
        capacity += count;
        return true;
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the pool is closed");
        }
    }

    /**
     * Frees all chunks. Closing again does nothing.
     *
     * @throws IllegalStateException after freeing them, if buffers were still lent and leaks are tracked
     */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        int leaked = lentCount();
        closed = true;
        capacity = 0;
        freeCount = 0;
        buffers = NO_BUFFERS;
        chunks.close();
        if (tracksLeaks && leaked > 0) {
            throw new IllegalStateException("the pool was closed with " + leaked + " buffers not released");
        }
    }

    /** Collects the attributes of a pool. */
    public static final class Builder {
        private final int objectSize;
        private int alignment = 64;
        private int allocationAlignment = 1;
        private int minChunkCount = 16;
        private int maxEntries = PoolGeometry.LIMIT;
        private Backing backing = Backing.ORDINARY;
        private boolean tracksLeaks = true;
        private @Nullable ChunkHook hook;

        private Builder(int objectSize) {
            this.objectSize = objectSize;
        }

        /** Sets the power of two to which buffers are aligned. The default is 64, a cache line. */
        public Builder alignment(int bytes) {
            alignment = bytes;
            return this;
        }

        /** Sets the power of two to which chunks are aligned. It is never less than the backing's page. */
        public Builder allocationAlignment(int bytes) {
            if (Integer.bitCount(bytes) != 1 || bytes < 0) {
                throw new IllegalArgumentException("the allocation alignment must be a power of two, not " + bytes);
            }
            allocationAlignment = bytes;
            return this;
        }

        /** Sets the minimum number of buffers in a chunk. The default is 16. */
        public Builder minChunkCount(int entries) {
            minChunkCount = entries;
            return this;
        }

        /**
         * Sets the most buffers that the pool can have, which is rounded up to whole chunks. The default is
         * {@link PoolGeometry#LIMIT}.
         */
        public Builder maxEntries(int entries) {
            if (entries < 1) {
                throw new IllegalArgumentException("the cap must be at least 1, not " + entries);
            }
            maxEntries = entries;
            return this;
        }

        /** Sets where chunks come from. The default is {@link Backing#ORDINARY}. */
        public Builder backing(Backing value) {
            backing = requireNonNull(value);
            return this;
        }

        /** Sets whether closing with buffers still lent is an error, as it is by default. */
        public Builder trackLeaks(boolean value) {
            tracksLeaks = value;
            return this;
        }

        /** Sets a hook that is called when a chunk is allocated and before it is freed. */
        public Builder hook(ChunkHook value) {
            hook = requireNonNull(value);
            return this;
        }

        /**
         * Returns the pool, which has no chunk until a buffer is acquired.
         *
         * @throws IllegalArgumentException if {@link PoolGeometry#derive} refuses the sizes or alignments
         */
        public BufferPool build() {
            return new BufferPool(this);
        }
    }
}
