package io.jfabric.spark.transfer;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers the requests that come to an endpoint, until that closes. It has several threads, since they wait for disks. */
public final class BlockServer {
    private static final Logger LOG = LoggerFactory.getLogger(BlockServer.class);

    /** The most that the batches on their way may hold. */
    private static final int BATCH_BYTES = 32 << 20;

    private final BlockEndpoint endpoint;
    private final MapOutputs outputs;
    private final Contact contact;
    private final Semaphore batchRoom = new Semaphore(BATCH_BYTES);
    private final AtomicLong ignored = new AtomicLong();

    private BlockServer(BlockEndpoint endpoint, MapOutputs outputs) {
        this.endpoint = endpoint;
        this.outputs = outputs;
        contact = new Contact(endpoint.address(), UUID.randomUUID());
    }

    /** Starts a server, and returns what its clients need. */
    public static Contact start(BlockEndpoint endpoint, MapOutputs outputs, int threads) {
        BlockServer server = new BlockServer(endpoint, outputs);
        for (int i = 0; i < threads; i++) {
            Thread.ofPlatform()
                    .name("jfabric-shuffle-" + i)
                    .daemon()
                    .inheritInheritableThreadLocals(false)
                    .start(server::serve);
        }
        return server.contact;
    }

    private void serve() {
        byte[] message = new byte[BlockRequest.MAX_BYTES];
        Memory inbox = Memory.wrap(message);
        while (true) {
            try {
                int length = (int)
                        endpoint.async.receive(null, inbox, 0, message.length).byteCount();
                answer(BlockRequest.parse(ByteBuffer.wrap(message, 0, length), contact.secret()));
            } catch (IllegalStateException | InterruptedException endpointHasClosed) {
                return;
            } catch (RuntimeException | OutOfMemoryError e) {
                boolean closing = e instanceof FabricException failure && failure.errno() == Errno.ECANCELED;
                if (!closing && Long.bitCount(ignored.incrementAndGet()) == 1) {
                    LOG.warn("Ignored a request for blocks, {} in all so far: {}", ignored, e.toString());
                }
            }
        }
    }

    private void answer(BlockRequest request) {
        try {
            if (request.length() == 0) {
                sendSizes(request);
            } else if (request.blocks().size() == 1) {
                sendFromFile(request);
            } else {
                sendBatch(request);
            }
        } catch (IOException | IndexOutOfBoundsException | InternalError | OutOfMemoryError e) {
            // An InternalError is a mapped file that has been cut short, or whose disk has failed.
            LOG.warn(
                    "Cannot serve a request that starts with {}: {}",
                    request.blocks().getFirst(),
                    e.toString());
            var _ = endpoint.answer(request, Memory.NONE);
        }
    }

    private void sendSizes(BlockRequest request) throws IOException {
        ByteBuffer sizes = ByteBuffer.allocate(request.blocks().size() * Long.BYTES);
        forEachBlock(request, bytes -> sizes.putLong(bytes.byteSize()));
        var _ = endpoint.answer(request, Memory.wrap(sizes.array()));
    }

    private void sendFromFile(BlockRequest request) throws IOException {
        Block block = request.blocks().getFirst();
        MapOutput output = outputs.acquire(block);
        CompletableFuture<?> sent = CompletableFuture.completedFuture(null);
        try {
            MemorySegment piece = output.bytes(block).asSlice(request.offset(), request.length());
            piece.load(); // so that this thread waits for the disk, and neither endpoint's does
            sent = endpoint.answer(request, Memory.wrap(piece));
        } finally {
            var _ = sent.whenComplete((_, _) -> output.release());
        }
    }

    private void sendBatch(BlockRequest request) throws IOException {
        ByteBuf batch = endpoint.buffers.buffer(request.length(), request.length());
        batchRoom.acquireUninterruptibly(request.length());
        CompletableFuture<?> sent = CompletableFuture.completedFuture(null);
        try {
            forEachBlock(request, bytes -> batch.writeBytes(bytes.asByteBuffer()));
            sent = endpoint.answer(request, Memory.wrap(batch.nioBuffer()));
        } finally {
            var _ = sent.whenComplete((_, _) -> {
                batch.release();
                batchRoom.release(request.length());
            });
        }
    }

    private void forEachBlock(BlockRequest request, Consumer<MemorySegment> action) throws IOException {
        for (Block block : request.blocks()) {
            MapOutput output = outputs.acquire(block);
            try {
                action.accept(output.bytes(block));
            } finally {
                output.release();
            }
        }
    }
}
