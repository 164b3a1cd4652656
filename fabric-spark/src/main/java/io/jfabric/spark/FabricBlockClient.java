package io.jfabric.spark;

import io.jfabric.FabricException;
import io.jfabric.spark.transfer.Block;
import io.jfabric.spark.transfer.BlockFetch;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.apache.spark.TaskContext;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.buffer.NettyManagedBuffer;
import org.apache.spark.network.shuffle.BlockFetchingListener;
import org.apache.spark.network.shuffle.BlockStoreClient;
import org.apache.spark.network.shuffle.DownloadFile;
import org.apache.spark.network.shuffle.DownloadFileManager;
import org.apache.spark.network.shuffle.DownloadFileWritableChannel;
import org.apache.spark.network.shuffle.checksum.Cause;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.ShuffleBlockBatchId;
import org.apache.spark.storage.ShuffleBlockId;
import org.jspecify.annotations.Nullable;

/**
 * Fetches one task's blocks. It tries each fabric, and leaves to Spark's client whatever has not come by then. So the
 * retries, and the verdict that an executor is lost, are Spark's own.
 */
final class FabricBlockClient extends BlockStoreClient {
    private final ExecutorFabric fabric;
    private final BlockStoreClient spark;
    private final TaskContext task;

    FabricBlockClient(ExecutorFabric fabric, BlockStoreClient spark, TaskContext task) {
        this.fabric = fabric;
        this.spark = spark;
        this.task = task;
    }

    @Override
    public void fetchBlocks(
            String host,
            int port,
            String executor,
            String[] ids,
            BlockFetchingListener listener,
            @Nullable DownloadFileManager files) {
        Thread.startVirtualThread(() -> {
            Deque<String> left = new ArrayDeque<>(List.of(ids));
            try {
                fetchByFabric(executor, left, listener, files);
            } catch (Throwable e) { // whatever it is, a task that is still running waits for each block
                if (task.isCompleted()) {
                    return;
                }
                fabric.fellBack(executor, e);
            }
            try {
                if (!left.isEmpty()) {
                    spark.fetchBlocks(host, port, executor, left.toArray(String[]::new), counting(listener), files);
                }
            } catch (Throwable e) {
                left.forEach(id -> listener.onBlockFetchFailure(id, e));
            }
        });
    }

    /** Takes each block that it has delivered out of {@code left}. */
    private void fetchByFabric(
            String executor, Deque<String> left, BlockFetchingListener listener, @Nullable DownloadFileManager files)
            throws IOException {
        for (ExecutorRoute route : fabric.routesTo(executor)) {
            if (route.isResting()) {
                continue;
            }
            List<Block> blocks = left.stream().map(FabricBlockClient::parse).toList();
            try (BlockFetch fetch = new BlockFetch(route.endpoint, route.server, blocks)) {
                for (int i = 0; i < blocks.size(); i++) {
                    ManagedBuffer block =
                            files == null ? toMemory(fetch, fetch.size(i)) : toFile(fetch, fetch.size(i), files);
                    fabric.metrics.by(route.path).inc(block.size());
                    try {
                        listener.onBlockFetchSuccess(left.getFirst(), block); // which retains it
                        left.removeFirst();
                    } finally {
                        block.release();
                    }
                }
                route.worked();
                return;
            } catch (FabricException e) {
                fabric.failed(executor, route, e);
            }
        }
    }

    private static Block parse(String id) {
        return switch (BlockId.apply(id)) {
            case ShuffleBlockId one -> new Block(one.shuffleId(), one.mapId(), one.reduceId(), one.reduceId() + 1);
            case ShuffleBlockBatchId range ->
                new Block(range.shuffleId(), range.mapId(), range.startReduceId(), range.endReduceId());
            default -> throw new IllegalArgumentException(id + " is not the output of a map task");
        };
    }

    private ManagedBuffer toMemory(BlockFetch fetch, long size) throws IOException {
        List<ByteBuf> parts = new ArrayList<>();
        try {
            for (int left = Math.toIntExact(size);
                    left > 0;
                    left -= parts.getLast().readableBytes()) {
                parts.add(read(fetch, left));
            }
        } catch (Throwable e) {
            parts.forEach(ByteBuf::release);
            throw e;
        }
        return new NettyManagedBuffer(Unpooled.wrappedBuffer(parts.toArray(ByteBuf[]::new)));
    }

    /** Spark asks for this when a request is too large to be held in memory. */
    private ManagedBuffer toFile(BlockFetch fetch, long size, DownloadFileManager files) throws IOException {
        DownloadFile file = files.createTempFile(fabric.transport);
        try (DownloadFileWritableChannel channel = file.openForWriting()) {
            for (long left = size; left > 0; ) {
                ByteBuf part = read(fetch, left);
                try {
                    for (ByteBuffer bytes = part.nioBuffer(); bytes.hasRemaining(); ) {
                        left -= channel.write(bytes);
                    }
                } finally {
                    part.release();
                }
            }
            if (!files.registerTempFileToClean(file)) {
                throw new CancellationException();
            }
            return channel.closeAndRead();
        } catch (Throwable e) {
            file.delete();
            throw e;
        }
    }

    private ByteBuf read(BlockFetch fetch, long limit) throws IOException {
        if (task.isCompleted()) {
            throw new CancellationException();
        }
        return fetch.read(limit);
    }

    private BlockFetchingListener counting(BlockFetchingListener listener) {
        return new BlockFetchingListener() {
            @Override
            public void onBlockFetchSuccess(String id, ManagedBuffer block) {
                fabric.metrics.bySpark.inc(block.size());
                listener.onBlockFetchSuccess(id, block);
            }

            @Override
            public void onBlockFetchFailure(String id, Throwable failure) {
                listener.onBlockFetchFailure(id, failure);
            }
        };
    }

    @Override
    public Cause diagnoseCorruption(
            String host,
            int port,
            String executor,
            int shuffle,
            long map,
            int partition,
            long checksum,
            String algorithm) {
        return spark.diagnoseCorruption(host, port, executor, shuffle, map, partition, checksum, algorithm);
    }

    @Override
    public void close() {
        // the endpoints and Spark's client belong to the executor
    }
}
