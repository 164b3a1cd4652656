package io.jfabric.benchmarks;

import static java.util.Objects.requireNonNull;

import io.jfabric.bufpool.BufferPool;
import io.jfabric.bufpool.PooledBuffer;
import io.netty.buffer.PooledByteBufAllocator;
import org.openjdk.jmh.annotations.Benchmark;

/** Acquiring and releasing an off-heap buffer of 4 KiB. Netty's allocator is thread-safe, and has every size. */
public class PoolBenchmark extends Timed {
    private static final int SIZE = 4096;

    private final BufferPool pool = BufferPool.builder(SIZE).build();

    /** With a cache for every thread, as its own event loops have. */
    private final PooledByteBufAllocator netty = new PooledByteBufAllocator(true, 0, 1, 8192, 9, 256, 64, true);

    @Benchmark
    public long jfabric() {
        PooledBuffer buffer = requireNonNull(pool.tryAcquire());
        long offset = buffer.offset();
        pool.release(buffer);
        return offset;
    }

    @Benchmark
    public boolean netty() {
        return netty.directBuffer(SIZE).release();
    }
}
