package io.jfabric.spark.transfer;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.runtime.Request;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers the requests that come to an endpoint, until that closes. The endpoint's thread takes the requests, and
 * threads of the server's own read the files. None of them ever waits for a client.
 */
public final class BlockServer {
    private static final Logger LOG = LoggerFactory.getLogger(BlockServer.class);

    private final BlockEndpoint endpoint;
    private final MapOutputs outputs;
    private final Contact contact;
    private final ReplyScheduler scheduler;
    private long ignored;

    private BlockServer(BlockEndpoint endpoint, MapOutputs outputs, Executor readers) {
        this.endpoint = endpoint;
        this.outputs = outputs;
        contact = new Contact(endpoint.address(), UUID.randomUUID());
        scheduler = new ReplyScheduler(request -> readers.execute(() -> answer(request)), this::refuse);
    }

    /** Starts a server, and returns what its clients need. */
    public static Contact start(BlockEndpoint endpoint, MapOutputs outputs, int threads) {
        ThreadPoolExecutor readers = new ThreadPoolExecutor(
                threads,
                threads,
                1,
                TimeUnit.MINUTES,
                new LinkedBlockingQueue<>(),
                Thread.ofPlatform()
                        .name("jfabric-shuffle-", 0)
                        .daemon()
                        .inheritInheritableThreadLocals(false)
                        .factory());
        readers.allowCoreThreadTimeOut(true);
        BlockServer server = new BlockServer(endpoint, outputs, readers);
        server.receive(new byte[BlockRequest.MAX_BYTES]);
        return server.contact;
    }

    private void receive(byte[] inbox) {
        var _ = endpoint.async
                .receiveAsync(null, Memory.wrap(inbox), 0, inbox.length)
                .thenAccept(result -> scheduler.add(
                        BlockRequest.parse(ByteBuffer.wrap(inbox, 0, (int) result.byteCount()), contact.secret())))
                .whenComplete((_, failure) -> {
                    if (failure == null || goesOnAfter(failure.getCause())) {
                        receive(inbox);
                    }
                });
    }

    private boolean goesOnAfter(@Nullable Throwable failure) {
        if (failure instanceof FabricException known && known.errno() == Errno.ECANCELED) {
            return false; // the endpoint has closed
        }
        if (Long.bitCount(++ignored) == 1) {
            LOG.warn("Ignored a request for blocks, {} in all so far: {}", ignored, String.valueOf(failure));
        }
        return true;
    }

    private void answer(BlockRequest request) {
        try {
            send(request);
        } catch (IllegalStateException endpointHasClosed) {
            scheduler.ended(request);
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            scheduler.ended(request);
            LOG.warn(
                    "Cannot serve a request that starts with {}: {}",
                    request.blocks().getFirst(),
                    e.toString());
            refuse(request);
        }
    }

    private void refuse(BlockRequest request) {
        try {
            var _ = endpoint.answer(request, Memory.NONE, 0);
        } catch (IllegalStateException endpointHasClosed) {
            // which the client finds out
        }
    }

    private void send(BlockRequest request) throws IOException {
        int length = request.length() == 0 ? request.blocks().size() * Long.BYTES : request.length();
        PiecePool.Piece piece = endpoint.pieces.take(length);
        try {
            fill(piece.bytes().nioBuffer(), request);
            Request send = endpoint.answer(request, piece.memory(), length);
            scheduler.sending(request, send);
            var _ = send.whenComplete((_, _) -> {
                piece.bytes().release();
                scheduler.ended(request);
            });
        } catch (Throwable e) {
            piece.bytes().release();
            throw e;
        }
    }

    private void fill(ByteBuffer reply, BlockRequest request) throws IOException {
        long skip = request.offset();
        for (Block block : request.blocks()) {
            MapOutput output = outputs.acquire(block);
            try {
                MapOutput.Extent extent = output.find(block);
                if (request.length() == 0) {
                    reply.putLong(extent.size());
                } else {
                    int count = Math.clamp(extent.size() - skip, 0, reply.remaining());
                    output.read(extent.start() + skip, reply.slice(reply.position(), count));
                    reply.position(reply.position() + count);
                    skip = 0;
                }
            } finally {
                output.release();
            }
        }
        if (reply.hasRemaining()) {
            throw new IOException("its blocks are shorter than the range");
        }
    }
}
