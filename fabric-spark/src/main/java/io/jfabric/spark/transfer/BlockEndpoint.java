package io.jfabric.spark.transfer;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Domain;
import io.jfabric.EndpointOption;
import io.jfabric.Errno;
import io.jfabric.Fabric;
import io.jfabric.FabricException;
import io.jfabric.Info;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import io.jfabric.TransferFlag;
import io.jfabric.runtime.AsyncEndpoint;
import io.jfabric.runtime.Request;
import io.netty.buffer.ByteBufAllocator;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** An executor's endpoint on one fabric, which both fetches and serves. Any thread may use it. */
public final class BlockEndpoint implements AutoCloseable {
    private static final int STEPS = 10;

    final AsyncEndpoint async;
    final PiecePool pieces;
    private final Domain domain;
    private final AddressVector peers;
    private final Duration patience;
    private final Map<Address, Remote> byAddress = new ConcurrentHashMap<>();
    private final AtomicLong lastTag = new AtomicLong();

    /** The endpoint of another executor, and the tag of the last reply from there. */
    private record Remote(Peer peer, AtomicLong lastAnswered) {}

    /** A request that has been made. Its buffer is free once {@code receive} has ended. */
    record Reply(Request receive, Request send, long tag, AtomicLong lastAnswered) {}

    /**
     * Opens an endpoint, or throws a {@link io.jfabric.FabricException} that says why there is none.
     *
     * @param spread a number that differs between a host's executors, so that they take different cards
     * @param patience how long a server may be silent before a fetch from it fails
     */
    public BlockEndpoint(FabricPath path, int spread, Duration patience, ByteBufAllocator buffers) {
        this.patience = patience;
        List<Info> choices = Fabric.getInfo(path.hints);
        domain = Domain.open(
                choices.isEmpty() ? Fabric.require(path.hints) : choices.get(Math.floorMod(spread, choices.size())));
        try {
            pieces = new PiecePool(domain, buffers);
            peers = domain.openAddressVector();
            async = AsyncEndpoint.open(domain, peers, builder -> {
                builder.option(EndpointOption.DISCARD_DEPARTED, true);
                if (path == FabricPath.CARD) {
                    builder.option(EndpointOption.SHARED_MEMORY_PERMITTED, false);
                }
            });
        } catch (RuntimeException e) {
            domain.close();
            throw e;
        }
    }

    Address address() {
        return async.endpoint().address();
    }

    /** Sends a request. */
    Reply ask(Contact server, List<Block> blocks, long offset, int length, Memory target, int replyLength) {
        Remote other = remote(server.address());
        long tag = lastTag.incrementAndGet();
        Transfer request = new Transfer()
                .peer(other.peer)
                .add(Memory.wrap(new BlockRequest(server.secret(), address(), tag, blocks, offset, length).toBytes()))
                .with(TransferFlag.INJECT);
        Request receive = async.receiveReplyAsync(other.peer, tag, target, 0, replyLength);
        Request send = async.postAsync(other.peer, (endpoint, context) -> endpoint.trySend(request.context(context)));
        var _ = send.whenComplete((_, failure) -> {
            if (failure != null) {
                receive.cancel(false);
            }
        });
        var _ = receive.whenComplete((_, failure) -> {
            if (failure == null) {
                other.lastAnswered.set(tag);
            } else if (isTakenBack(failure)) {
                var _ = async.receiveTaggedAsync(other.peer, tag, Memory.NONE, 0, 0); // the refusal that follows
            }
        });
        return new Reply(receive, send, tag, other.lastAnswered);
    }

    private static boolean isTakenBack(@Nullable Throwable failure) {
        return failure instanceof FabricException known && known.errno() == Errno.EREMOTEIO;
    }

    /**
     * Waits for a reply for as long as its server goes on answering earlier requests, and returns its length, or 0 for a
     * refusal. The time is counted in steps, so that a pause of this process is not held against the server.
     *
     * @throws FabricException with {@code ETIMEDOUT} if the server is silent
     */
    long await(Reply reply) throws InterruptedException {
        long answered = reply.lastAnswered.get();
        for (int silent = 0; silent < STEPS; silent++) {
            try {
                return reply.receive
                        .get(patience.toNanos() / STEPS, TimeUnit.NANOSECONDS)
                        .byteCount();
            } catch (TimeoutException notYet) {
                long latest = reply.lastAnswered.get();
                silent = latest != answered && latest < reply.tag ? -1 : silent;
                answered = latest;
            } catch (ExecutionException | CancellationException e) {
                Throwable failure =
                        reply.send.state() == Future.State.FAILED ? reply.send.exceptionNow() : e.getCause();
                if (isTakenBack(failure)) {
                    return 0;
                }
                throw failure instanceof FabricException known ? known : new CompletionException(e);
            }
        }
        throw new FabricException(Errno.ETIMEDOUT, "it has not answered for " + patience.toMillis() + " ms");
    }

    Request answer(BlockRequest request, Memory bytes, int length) {
        return async.sendTaggedAsync(peer(request.replyTo()), request.tag(), bytes, 0, length);
    }

    Peer peer(Address address) {
        return remote(address).peer;
    }

    private Remote remote(Address address) {
        return byAddress.computeIfAbsent(address, _ -> new Remote(peers.insert(address), new AtomicLong()));
    }

    /** Ends all fetches and the server. */
    @Override
    public void close() {
        async.close();
        pieces.close();
        domain.close();
    }
}
