package io.jfabric.spark.transfer;

import io.jfabric.Domain;
import io.jfabric.Memory;
import io.jfabric.MemoryRegion;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/**
 * The buffers of whole pieces, each of which a card registers once. They go back to Spark's allocator after 5 to 10
 * seconds without use. Any thread may use the pool.
 */
final class PiecePool implements AutoCloseable {
    /** Some bytes, and the memory that starts with them. Releasing {@code bytes} and its slices gives them back. */
    record Piece(ByteBuf bytes, Memory memory) {}

    private static final Executor LATER =
            CompletableFuture.delayedExecutor(5, TimeUnit.SECONDS, Thread::startVirtualThread);

    private static final class Entry {
        final ByteBuf buffer;
        final MemoryRegion region;
        boolean isRecent;

        Entry(ByteBuf buffer, MemoryRegion region) {
            this.buffer = buffer;
            this.region = region;
        }

        /** Spark releases a block with no word to the pool, whose own reference is then the last. */
        boolean isFree() {
            return buffer.refCnt() == 1;
        }

        void drop() {
            region.close();
            buffer.release();
        }
    }

    private final Domain domain;
    private final ByteBufAllocator allocator;

    /** The one that was taken last is first. */
    private final Deque<Entry> entries = new ArrayDeque<>();

    private boolean sweeps;

    PiecePool(Domain domain, ByteBufAllocator allocator) {
        this.domain = domain;
        this.allocator = allocator;
    }

    /** Returns a piece that may be held for long. A short one is not worth a whole buffer, and a card does not register it. */
    Piece takeToKeep(int length) {
        if (length >= BlockRequest.MAX_LENGTH / 2) {
            return take(length);
        }
        ByteBuf bytes = allocator.buffer(length, length).writerIndex(length);
        return new Piece(bytes, Memory.wrap(bytes.nioBuffer()));
    }

    synchronized Piece take(int length) {
        Entry entry = entries.stream().filter(Entry::isFree).findFirst().orElseGet(this::allocate);
        entries.remove(entry);
        entries.addFirst(entry);
        entry.isRecent = true;
        if (!sweeps) {
            sweeps = true;
            LATER.execute(this::sweep);
        }
        return new Piece(entry.buffer.slice(0, length).retain(), entry.region);
    }

    private Entry allocate() {
        ByteBuf buffer = allocator.buffer(BlockRequest.MAX_LENGTH, BlockRequest.MAX_LENGTH);
        try {
            return new Entry(buffer, domain.register(Memory.wrap(buffer.nioBuffer(0, buffer.capacity()))));
        } catch (RuntimeException e) {
            buffer.release();
            throw e;
        }
    }

    private synchronized void sweep() {
        for (var each = entries.iterator(); each.hasNext(); ) {
            Entry entry = each.next();
            if (entry.isFree() && !entry.isRecent) {
                each.remove();
                entry.drop();
            }
            entry.isRecent = false;
        }
        sweeps = !entries.isEmpty();
        if (sweeps) {
            LATER.execute(this::sweep);
        }
    }

    @Override
    public synchronized void close() {
        entries.forEach(Entry::drop);
        entries.clear();
    }
}
