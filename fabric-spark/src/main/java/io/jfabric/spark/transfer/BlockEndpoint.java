package io.jfabric.spark.transfer;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Domain;
import io.jfabric.EndpointOption;
import io.jfabric.Fabric;
import io.jfabric.Info;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.runtime.AsyncEndpoint;
import io.jfabric.runtime.Request;
import io.jfabric.runtime.Result;
import io.netty.buffer.ByteBufAllocator;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.LoggerFactory;

/** An executor's endpoint on one fabric, which both fetches and serves. Any thread may use it. */
public final class BlockEndpoint implements AutoCloseable {
    final AsyncEndpoint async;
    final ByteBufAllocator buffers;
    private final Domain domain;
    private final AddressVector peers;
    private final Duration timeout;
    private final Map<Address, Peer> byAddress = new ConcurrentHashMap<>();
    private final AtomicLong lastTag = new AtomicLong();

    /**
     * Opens an endpoint, or throws a {@link io.jfabric.FabricException} that says why there is none.
     *
     * @param spread a number that differs between a host's executors, so that they take different cards
     * @param timeout how long a peer may leave a message unanswered before it is disconnected
     */
    public BlockEndpoint(FabricPath path, int spread, Duration timeout, ByteBufAllocator buffers) {
        this.timeout = timeout;
        this.buffers = buffers;
        List<Info> choices = Fabric.getInfo(path.hints);
        domain = Domain.open(
                choices.isEmpty() ? Fabric.require(path.hints) : choices.get(Math.floorMod(spread, choices.size())));
        try {
            peers = domain.openAddressVector();
            async = AsyncEndpoint.open(domain, peers, builder -> builder.option(EndpointOption.DISCARD_DEPARTED, true));
        } catch (RuntimeException e) {
            domain.close();
            throw e;
        }
    }

    Address address() {
        return async.endpoint().address();
    }

    /** Sends a request, and returns the length of the reply. The result comes only once {@code reply} is free. */
    CompletableFuture<Long> ask(Contact server, List<Block> blocks, long offset, int length, Memory reply) {
        Peer peer = peer(server.address());
        long tag = lastTag.incrementAndGet();
        byte[] request = new BlockRequest(server.secret(), address(), tag, blocks, offset, length).toBytes();
        Request receive = async.receiveTaggedAsync(peer, tag, reply, 0, reply.byteSize());
        Request send = async.sendAsync(peer, Memory.wrap(request), 0, request.length);
        var _ = send.whenComplete((_, failure) -> {
            if (failure != null) {
                receive.cancel(false);
            }
        });
        return limited(peer, receive)
                .exceptionallyCompose(
                        failure -> send.isCompletedExceptionally() ? send : CompletableFuture.failedFuture(failure))
                .thenApply(Result::byteCount);
    }

    /** Sends a reply. The result comes only once {@code bytes} is free. */
    CompletableFuture<Result> answer(BlockRequest request, Memory bytes) {
        Peer peer = peer(request.replyTo());
        return limited(peer, async.sendTaggedAsync(peer, request.tag(), bytes, 0, bytes.byteSize()));
    }

    private Peer peer(Address address) {
        return byAddress.computeIfAbsent(address, peers::insert);
    }

    private CompletableFuture<Result> limited(Peer peer, Request operation) {
        CompletableFuture<Result> ended = operation.ended().toCompletableFuture();
        var _ = ended.copy()
                .orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
                .whenComplete((_, failure) -> {
                    if (failure instanceof TimeoutException) {
                        LoggerFactory.getLogger(BlockEndpoint.class)
                                .warn("Disconnecting {}, which has not answered for {} ms", peer, timeout.toMillis());
                        async.disconnect(peer);
                    }
                });
        return ended;
    }

    /** Ends all fetches and the server. */
    @Override
    public void close() {
        async.close();
        domain.close();
    }
}
