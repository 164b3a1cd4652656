package io.jfabric.spark.transfer;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The two files of one map task, open until their last user has released them. The index holds the offset of each
 * partition in the data and then the data's length, as big-endian longs. The files are read and not mapped, because
 * mapped pages count against a container's limit on memory.
 */
final class MapOutput {
    /** Where a block is in the data. */
    record Extent(long start, long size) {}

    /** Reducers run in the order of their partitions, so a page of the index serves many. */
    private static final int PAGE_OFFSETS = 512;

    private record Page(int number, LongBuffer offsets) {}

    private volatile Page page = new Page(-1, LongBuffer.allocate(0));
    private final FileChannel index;
    private final FileChannel data;
    private final AtomicInteger users = new AtomicInteger(1);

    MapOutput(MapOutputs.Location files) throws IOException {
        index = FileChannel.open(files.index());
        try {
            data = FileChannel.open(files.data());
        } catch (IOException | RuntimeException e) {
            index.close();
            throw e;
        }
    }

    /** Returns where a block is, or throws if the index does not have it. */
    Extent find(Block block) throws IOException {
        if (block.start() < 0 || block.end() <= block.start()) {
            throw new IOException(block + " is no range of partitions");
        }
        long start = offset(block.start());
        long end = offset(block.end());
        if (start < 0 || end < start) {
            throw new IOException("the index of " + block + " is corrupt");
        }
        return new Extent(start, end - start);
    }

    private long offset(int partition) throws IOException {
        Page known = page;
        if (known.number != partition / PAGE_OFFSETS) {
            long position = (long) (partition - partition % PAGE_OFFSETS) * Long.BYTES;
            ByteBuffer bytes = ByteBuffer.allocate(Math.clamp(index.size() - position, 0, PAGE_OFFSETS * Long.BYTES));
            read(index, position, bytes);
            known = new Page(partition / PAGE_OFFSETS, bytes.flip().asLongBuffer());
            page = known;
        }
        return known.offsets.get(partition % PAGE_OFFSETS);
    }

    /** Fills a buffer from a position of the data. */
    void read(long position, ByteBuffer target) throws IOException {
        read(data, position, target);
    }

    private static void read(FileChannel file, long position, ByteBuffer target) throws IOException {
        for (int first = target.position(); target.hasRemaining(); ) {
            if (file.read(target, position + target.position() - first) < 0) {
                throw new EOFException("a file of the map task is too short");
            }
        }
    }

    MapOutput retain() {
        users.incrementAndGet();
        return this;
    }

    void release() {
        if (users.decrementAndGet() == 0) {
            try (index) {
                data.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
