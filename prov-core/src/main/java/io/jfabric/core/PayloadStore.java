package io.jfabric.core;

import static java.util.Objects.requireNonNull;

import io.jfabric.Memory;
import io.jfabric.bufpool.BufferPool;
import io.jfabric.bufpool.PooledBuffer;
import io.jfabric.hmem.IoCursor;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Bytes that must wait, off the heap, as chains of equal blocks. With one block size nothing fragments, so the
 * memory that the store takes is the credit that its messages cost.
 */
public final class PayloadStore implements AutoCloseable {
    private static final int END = -1;
    private static final int BLOCK = CreditAccount.BLOCK;

    private final BufferPool blocks =
            BufferPool.builder(BLOCK).minChunkCount(256).trackLeaks(false).build();

    private final IoCursor gathered = new IoCursor();
    private int[] next = {};

    /** Makes an empty store. */
    public PayloadStore() {}

    /** Copies bytes in, and returns the first block of their chain. */
    public int put(MemorySegment source, long offset, int byteCount) {
        int first = END;
        for (int start = (Math.ceilDiv(byteCount, BLOCK) - 1) * BLOCK; start >= 0; start -= BLOCK) {
            PooledBuffer block = requireNonNull(blocks.tryAcquire(), "its users bound the store");
            MemorySegment.copy(
                    source, offset + start, block.chunk(), block.offset(), Math.min(BLOCK, byteCount - start));
            if (block.index() >= next.length) {
                next = Arrays.copyOf(next, 2 * blocks.capacity());
            }
            next[block.index()] = first;
            first = block.index();
        }
        return first;
    }

    /** Copies the first bytes of a chain out. */
    public void read(int first, long byteCount, IoCursor target) {
        if (byteCount > BLOCK
                && target.deviceBufferCount() > 0) { // a device's copy costs the same for a block as for all
            if (gathered.byteSize() < byteCount) {
                int size = (int) Math.max(byteCount, CreditAccount.EAGER_LIMIT);
                gathered.clear().add(Memory.wrap(new byte[size]), 0, size);
            }
            read(first, byteCount, gathered.seek(0));
            gathered.seek(0).copyTo(target, byteCount);
            return;
        }
        int index = first;
        for (long left = byteCount; left > 0; left -= BLOCK) {
            PooledBuffer block = blocks.get(index);
            target.write(block.chunk(), block.offset(), Math.min(BLOCK, left));
            index = next[index];
        }
    }

    /** Returns the size of the blocks that are in use. */
    public long byteCount() {
        return (long) blocks.lentCount() * BLOCK;
    }

    /** Frees a chain. */
    public void free(int first) {
        for (int index = first; index != END; index = next[index]) {
            blocks.release(blocks.get(index));
        }
    }

    @Override
    public void close() {
        blocks.close();
    }
}
