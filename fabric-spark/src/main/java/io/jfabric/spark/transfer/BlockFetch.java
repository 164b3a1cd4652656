package io.jfabric.spark.transfer;

import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * Reads some blocks of one server, as if they lay end to end. It asks for a few pieces ahead of its reader. A piece is a
 * part of one large block, which the server sends straight from its file, or a batch of small ones.
 */
public final class BlockFetch implements AutoCloseable {
    private static final int WINDOW = 4;

    /** Copying a smaller block into a batch costs less than the threads that a request of its own would wake. */
    private static final int SMALL_BLOCK = 512 << 10;

    private static final int BATCH = 1 << 20;

    /** The server is there, but cannot serve the blocks. */
    public static final class RefusedException extends IOException {
        private static final long serialVersionUID = 1;

        RefusedException() {
            super("the executor cannot serve the blocks, and its log says why");
        }
    }

    private record Piece(ByteBuf bytes, CompletableFuture<Long> arrival) {}

    private final BlockEndpoint endpoint;
    private final Contact server;
    private final List<Block> blocks;
    private final long[] sizes;
    private final Deque<Piece> window = new ArrayDeque<>();

    /** Where the next piece starts: a block, and an offset in it. */
    private int next;

    private long offset;

    /**
     * Waits for the sizes of the blocks.
     *
     * @throws FabricException if the fabric does not reach the server; so may {@link #read}
     */
    public BlockFetch(BlockEndpoint endpoint, Contact server, List<Block> blocks) throws RefusedException {
        this.endpoint = endpoint;
        this.server = server;
        this.blocks = blocks;
        sizes = new long[blocks.size()];
        for (int from = 0; from < sizes.length; from += BlockRequest.MAX_BLOCKS) {
            int count = Math.min(BlockRequest.MAX_BLOCKS, sizes.length - from);
            ByteBuffer reply = ByteBuffer.allocate(count * Long.BYTES);
            await(endpoint.ask(server, blocks.subList(from, from + count), 0, 0, Memory.wrap(reply)), reply.capacity());
            reply.asLongBuffer().get(sizes, from, count);
        }
    }

    public long size(int block) {
        return sizes[block];
    }

    /** Waits for the next bytes, and returns from 1 to {@code limit} of them. The caller releases them. */
    public ByteBuf read(long limit) throws RefusedException {
        while (window.size() < WINDOW && hasMoreToAsk()) {
            askForPiece();
        }
        Piece piece = window.getFirst();
        await(piece.arrival, piece.bytes.writerIndex());
        ByteBuf part = piece.bytes.readRetainedSlice((int) Math.min(limit, piece.bytes.readableBytes()));
        if (!piece.bytes.isReadable()) {
            window.removeFirst().bytes.release();
        }
        return part;
    }

    private boolean hasMoreToAsk() {
        while (next < sizes.length && offset == sizes[next]) {
            next++;
            offset = 0;
        }
        return next < sizes.length;
    }

    private void askForPiece() {
        int end = next + 1;
        long length = Math.min(sizes[next] - offset, BlockRequest.MAX_LENGTH);
        while (sizes[next] < SMALL_BLOCK
                && end < Math.min(sizes.length, next + BlockRequest.MAX_BLOCKS)
                && sizes[end] < SMALL_BLOCK
                && length + sizes[end] <= BATCH) {
            length += sizes[end++];
        }
        ByteBuf bytes = endpoint.buffers.buffer((int) length).writerIndex((int) length);
        try {
            Memory target = Memory.wrap(bytes.nioBuffer());
            window.add(new Piece(bytes, endpoint.ask(server, blocks.subList(next, end), offset, (int) length, target)));
        } catch (RuntimeException e) {
            bytes.release();
            throw e;
        }
        offset = end == next + 1 ? offset + length : sizes[end - 1];
        next = end - 1;
    }

    private static void await(CompletableFuture<Long> reply, long length) throws RefusedException {
        try {
            if (reply.join() != length) {
                throw new RefusedException();
            }
        } catch (CompletionException e) {
            throw e.getCause() instanceof FabricException failure ? failure : e;
        }
    }

    /** Gives up the bytes that have not been read. Each piece is released as soon as the fabric is done with it. */
    @Override
    public void close() {
        for (Piece piece : window) {
            var _ = piece.arrival.whenComplete((_, _) -> piece.bytes.release());
        }
        window.clear();
    }
}
