package io.jfabric.spark.transfer;

import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Reads some blocks of one server, as if they lay end to end. It asks for a few pieces ahead of its reader.
 */
public final class BlockFetch implements AutoCloseable {
    private static final int WINDOW = 4;

    /** The server is there, but cannot serve the blocks. */
    public static final class RefusedException extends IOException {
        private static final long serialVersionUID = 1;

        RefusedException() {
            super("the executor has refused the blocks: it cannot read them, or this executor has paused for too long");
        }
    }

    private record Piece(ByteBuf bytes, BlockEndpoint.Reply reply) {}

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
    public BlockFetch(BlockEndpoint endpoint, Contact server, List<Block> blocks) throws IOException {
        this.endpoint = endpoint;
        this.server = server;
        this.blocks = blocks;
        sizes = new long[blocks.size()];
        ByteBuffer bytes = ByteBuffer.allocate(sizes.length * Long.BYTES);
        List<BlockEndpoint.Reply> replies = new ArrayList<>();
        try {
            for (int from = 0; from < sizes.length; from += BlockRequest.MAX_BLOCKS) {
                int count = Math.min(BlockRequest.MAX_BLOCKS, sizes.length - from);
                Memory part = Memory.wrap(bytes.slice(from * Long.BYTES, count * Long.BYTES));
                replies.add(endpoint.ask(server, blocks.subList(from, from + count), 0, 0, part, count * Long.BYTES));
            }
            for (BlockEndpoint.Reply reply : replies) {
                await(reply);
            }
        } finally {
            replies.forEach(reply -> reply.receive().cancel(false));
        }
        bytes.asLongBuffer().get(sizes);
    }

    public long size(int block) {
        return sizes[block];
    }

    /** Waits for the next bytes, and returns from 1 to {@code limit} of them. The caller releases them. */
    public ByteBuf read(long limit) throws IOException {
        while (window.size() < WINDOW && hasMoreToAsk()) {
            askForPiece();
        }
        Piece piece = window.getFirst();
        await(piece.reply);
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
        int last = next;
        long left = sizes[next] - offset;
        while (left < BlockRequest.MAX_LENGTH && last + 1 < Math.min(sizes.length, next + BlockRequest.MAX_BLOCKS)) {
            left += sizes[++last];
        }
        int length = (int) Math.min(left, BlockRequest.MAX_LENGTH);
        PiecePool.Piece piece = endpoint.pieces.takeToKeep(length);
        try {
            window.add(new Piece(
                    piece.bytes(),
                    endpoint.ask(server, blocks.subList(next, last + 1), offset, length, piece.memory(), length)));
        } catch (RuntimeException e) {
            piece.bytes().release();
            throw e;
        }
        next = last;
        offset = sizes[last] - (left - length);
    }

    private void await(BlockEndpoint.Reply reply) throws IOException {
        try {
            if (endpoint.await(reply) == 0) {
                throw new RefusedException();
            }
        } catch (InterruptedException e) {
            throw new InterruptedIOException();
        }
    }

    /** Gives up the bytes that have not been read. Each piece is released as soon as the fabric is done with it. */
    @Override
    public void close() {
        for (Piece piece : window) {
            piece.reply.receive().cancel(false);
            var _ = piece.reply.receive().ended().whenComplete((_, _) -> piece.bytes.release());
        }
        window.clear();
    }
}
