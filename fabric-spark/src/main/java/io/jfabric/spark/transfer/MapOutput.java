package io.jfabric.spark.transfer;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The two files of one map task, mapped. The index holds the offset of each partition in the data and then the data's
 * length, as big-endian longs. The files are unmapped when their last user has released them.
 */
final class MapOutput {
    private static final ValueLayout.OfLong OFFSET = ValueLayout.JAVA_LONG.withOrder(ByteOrder.BIG_ENDIAN);

    private final Arena arena = Arena.ofShared();
    private final MemorySegment index;
    private final MemorySegment data;
    private final AtomicInteger users = new AtomicInteger(1);

    MapOutput(MapOutputs.Location files) throws IOException {
        try {
            index = map(files.index());
            data = map(files.data());
        } catch (IOException | RuntimeException e) {
            arena.close();
            throw e;
        }
    }

    private MemorySegment map(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            return channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
        }
    }

    /** Returns a block's bytes, or throws an {@link IndexOutOfBoundsException} if the files do not have them. */
    MemorySegment bytes(Block block) {
        long start = index.getAtIndex(OFFSET, block.start());
        return data.asSlice(start, index.getAtIndex(OFFSET, block.end()) - start);
    }

    MapOutput retain() {
        users.incrementAndGet();
        return this;
    }

    void release() {
        if (users.decrementAndGet() == 0) {
            arena.close();
        }
    }
}
