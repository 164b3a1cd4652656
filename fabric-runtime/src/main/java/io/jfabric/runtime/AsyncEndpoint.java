package io.jfabric.runtime;

import static java.util.Objects.requireNonNull;

import io.jfabric.AddressVector;
import io.jfabric.Capability;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.EndpointBuilder;
import io.jfabric.EndpointOption;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.FailedCompletion;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteRegion;
import io.jfabric.Threading;
import io.jfabric.Transfer;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint for code that does not want to poll. It has a thread that drives progress, and any thread may call it.
 *
 * {@snippet :
 * AsyncEndpoint async = job.async();
 * Request reply = async.receiveTaggedAsync(job.peer(1), 7, answer, 0, answer.byteSize());
 * async.sendTagged(job.peer(1), 7, question, 0, question.byteSize());
 * long length = reply.join().byteCount();
 * }
 *
 * <ul>
 *   <li>A method whose name ends in {@code Async} never blocks. The buffer belongs to the endpoint until the
 *       {@link Request} has ended. Stages that depend on a request run on the endpoint's thread, and must not block it.
 *   <li>The method of the same name without {@code Async} blocks, in a way that suits virtual threads. It throws a
 *       {@link FabricException} if the operation fails. The buffer may be reused once the method returns or throws. An
 *       interrupt {@linkplain Endpoint#abort aborts} the operation, so a message that was arriving goes to the next
 *       receive.
 *   <li>The caller never has to retry a post. Operations that the provider cannot take yet wait in a queue, in order.
 *       If that queue is full, an {@code Async} method's request fails with {@link RejectedExecutionException}, and a
 *       blocking call waits for room.
 *   <li>Arguments are as for {@link Endpoint}, but no memory may be confined to a thread.
 * </ul>
 */
public final class AsyncEndpoint implements AutoCloseable {
    static final int DEFAULT_QUEUE_LIMIT = 1 << 16;
    private static final Object RECEIVES = new Object();

    /**
     * A custom operation for {@link AsyncEndpoint#postAsync} or {@link AsyncEndpoint#post}. Use it for what has no
     * method of its own, such as an atomic or an operation with a {@link Transfer}.
     */
    @FunctionalInterface
    public interface Post {
        /**
         * Calls one of the endpoint's {@code try} methods with the given context, and returns its result. If that is
         * {@code false}, this method may be called again, from any thread. The operation must make exactly one
         * completion entry, so it cannot be an inject or a multi-receive.
         */
        boolean tryOn(Endpoint endpoint, long context);
    }

    private final Endpoint endpoint;
    private final Dispatcher dispatcher;

    AsyncEndpoint(Endpoint endpoint, CompletionQueue completions, int queueLimit) {
        RuntimeClasses.ALL.run();
        this.endpoint = endpoint;
        dispatcher = new Dispatcher(endpoint, completions, queueLimit);
        dispatcher.thread.start();
    }

    /** Opens a new endpoint, whose queue holds 65,536 operations. The domain must have {@link Threading#SAFE}. */
    public static AsyncEndpoint open(Domain domain, AddressVector peers) {
        return open(domain, peers, DEFAULT_QUEUE_LIMIT);
    }

    /** Opens a new endpoint, whose queue holds {@code queueLimit} operations beyond those that the provider takes. */
    public static AsyncEndpoint open(Domain domain, AddressVector peers, int queueLimit) {
        return open(domain, peers, queueLimit, _ -> {});
    }

    /** Opens a new endpoint, and lets {@code setUp} set its options or its address before it is enabled. */
    public static AsyncEndpoint open(Domain domain, AddressVector peers, Consumer<EndpointBuilder> setUp) {
        return open(domain, peers, DEFAULT_QUEUE_LIMIT, setUp);
    }

    private static AsyncEndpoint open(
            Domain domain, AddressVector peers, int queueLimit, Consumer<EndpointBuilder> setUp) {
        if (domain.info().threading() != Threading.SAFE) {
            throw new IllegalStateException("an asynchronous endpoint needs Threading.SAFE");
        }
        if (queueLimit < 1) {
            throw new IllegalArgumentException("the queue's limit must be at least 1, not " + queueLimit);
        }
        CompletionQueue completions = domain.openCompletionQueue(256);
        try {
            EndpointBuilder builder = domain.endpoint().bind(peers).bind(completions);
            setUp.accept(builder);
            return new AsyncEndpoint(builder.enable(), completions, queueLimit);
        } catch (RuntimeException e) {
            completions.close();
            throw e;
        }
    }

    /**
     * Returns the underlying endpoint. Use it to get the address and statistics, and to share regions. Do not post
     * operations on it.
     */
    public Endpoint endpoint() {
        return endpoint;
    }

    /**
     * Sets a handler for the failures that belong to no request, which are otherwise logged. These are
     * {@linkplain EndpointOption#REPORT_DEPARTURES departures} of peers, and sends that had completed but may not have
     * arrived. The handler runs on the endpoint's thread, and must not block.
     */
    public void onError(Consumer<FailedCompletion> handler) {
        dispatcher.onError = Objects.requireNonNull(handler);
    }

    /**
     * Does what {@link Endpoint#disconnect} does, and also fails the operations with the peer that are still queued.
     */
    public void disconnect(Peer peer) {
        dispatcher.disconnect(peer);
    }

    /** Starts to send an untagged message. */
    public Request sendAsync(Peer peer, Memory memory, long byteOffset, long byteCount) {
        return postAsync(peer, sending(peer, memory, byteOffset, byteCount));
    }

    /** Sends an untagged message, and blocks until the send completes. */
    public Result send(Peer peer, Memory memory, long byteOffset, long byteCount) throws InterruptedException {
        return post(peer, sending(peer, memory, byteOffset, byteCount));
    }

    private Post sending(Peer peer, Memory memory, long byteOffset, long byteCount) {
        check(memory, byteOffset, byteCount);
        return (on, context) -> on.trySend(peer, memory, byteOffset, byteCount, context);
    }

    /** Starts to send a tagged message. */
    public Request sendTaggedAsync(Peer peer, long tag, Memory memory, long byteOffset, long byteCount) {
        return postAsync(peer, sendingTagged(peer, tag, memory, byteOffset, byteCount));
    }

    /** Sends a tagged message, and blocks until the send completes. */
    public Result sendTagged(Peer peer, long tag, Memory memory, long byteOffset, long byteCount)
            throws InterruptedException {
        return post(peer, sendingTagged(peer, tag, memory, byteOffset, byteCount));
    }

    private Post sendingTagged(Peer peer, long tag, Memory memory, long byteOffset, long byteCount) {
        check(memory, byteOffset, byteCount);
        return (on, context) -> on.trySendTagged(peer, tag, memory, byteOffset, byteCount, context);
    }

    /**
     * Posts a receive for an untagged message from {@code peer}, or from any sender if {@code peer} is {@code null}.
     */
    public Request receiveAsync(@Nullable Peer peer, Memory memory, long byteOffset, long byteCount) {
        return postAsync(null, receiving(peer, memory, byteOffset, byteCount));
    }

    /**
     * Blocks until an untagged message is received from {@code peer}, or from any sender if {@code peer} is
     * {@code null}.
     */
    public Result receive(@Nullable Peer peer, Memory memory, long byteOffset, long byteCount)
            throws InterruptedException {
        return post(null, receiving(peer, memory, byteOffset, byteCount));
    }

    private Post receiving(@Nullable Peer peer, Memory memory, long byteOffset, long byteCount) {
        check(memory, byteOffset, byteCount);
        return new Receive.Plain(
                peer,
                (on, context) -> peer == null
                        ? on.tryReceive(memory, byteOffset, byteCount, context)
                        : on.tryReceive(peer, memory, byteOffset, byteCount, context),
                null);
    }

    /**
     * Posts a receive for a message with this tag from {@code peer}, or from any sender if {@code peer} is
     * {@code null}.
     */
    public Request receiveTaggedAsync(@Nullable Peer peer, long tag, Memory memory, long byteOffset, long byteCount) {
        return postAsync(null, receivingTagged(peer, tag, memory, byteOffset, byteCount));
    }

    /**
     * Blocks until a message with this tag is received from {@code peer}, or from any sender if {@code peer} is
     * {@code null}.
     */
    public Result receiveTagged(@Nullable Peer peer, long tag, Memory memory, long byteOffset, long byteCount)
            throws InterruptedException {
        return post(null, receivingTagged(peer, tag, memory, byteOffset, byteCount));
    }

    private Post receivingTagged(@Nullable Peer peer, long tag, Memory memory, long byteOffset, long byteCount) {
        check(memory, byteOffset, byteCount);
        return new Receive.Plain(
                peer,
                (on, context) -> peer == null
                        ? on.tryReceiveTagged(tag, memory, byteOffset, byteCount, context)
                        : on.tryReceiveTagged(peer, tag, memory, byteOffset, byteCount, context),
                null);
    }

    /**
     * Posts a receive for a tagged message of unknown size, which arrives as a new array in {@link Result#bytes()}. If
     * {@code peer} is {@code null}, any sender matches. Receives that have their own buffer take priority over this
     * one. To learn the address of a sender that is not in the address vector, ask for {@link Capability#SOURCE} and {@link Capability#SOURCE_ERR}.
     *
     * @param ignore the bits of the tag that need not match; -1 accepts any tag
     * @param maxByteCount the largest size to accept. A longer message is dropped, and fails the request with
     *     {@link Errno#ETRUNC}
     */
    public Request receiveBytesAsync(@Nullable Peer peer, long tag, long ignore, int maxByteCount) {
        return postAsync(null, receivingBytes(peer, tag, ignore, maxByteCount));
    }

    /**
     * Receives a tagged message of unknown size as {@link #receiveBytesAsync} does, and blocks until it has arrived.
     */
    public Result receiveBytes(@Nullable Peer peer, long tag, long ignore, int maxByteCount)
            throws InterruptedException {
        return post(null, receivingBytes(peer, tag, ignore, maxByteCount));
    }

    private static Post receivingBytes(@Nullable Peer peer, long tag, long ignore, int maxByteCount) {
        if (maxByteCount < 0) {
            throw new IllegalArgumentException("the longest message cannot have " + maxByteCount + " bytes");
        }
        return new BytesReceive(new BytesReceive.Filter(peer, tag, ignore), maxByteCount);
    }

    /**
     * Posts a receive for a peer's reply. Use each tag for one reply only. If the request is cancelled or times out, a
     * late reply is dropped when it arrives, instead of being stored for ever as an unexpected message.
     */
    public Request receiveReplyAsync(Peer peer, long tag, Memory memory, long byteOffset, long byteCount) {
        return postAsync(null, receivingReply(peer, tag, memory, byteOffset, byteCount));
    }

    /**
     * Receives a peer's reply as {@link #receiveReplyAsync} does, and blocks until it has arrived. The call fails with
     * {@link Errno#ETIMEDOUT} if the reply has not arrived whole within {@code timeout}.
     */
    public Result receiveReply(Peer peer, long tag, Memory memory, long byteOffset, long byteCount, Duration timeout)
            throws InterruptedException {
        long start = System.nanoTime();
        long patience = Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
        Request request = put(null, receivingReply(peer, tag, memory, byteOffset, byteCount), patience);
        Result reply = request == null ? null : request.await(patience - (System.nanoTime() - start));
        if (reply == null) {
            throw new FabricException(Errno.ETIMEDOUT, "no reply has come in " + timeout.toMillis() + " ms");
        }
        return reply;
    }

    private Post receivingReply(Peer peer, long tag, Memory memory, long byteOffset, long byteCount) {
        Objects.requireNonNull(peer);
        return new Receive.Plain(
                peer,
                receivingTagged(peer, tag, memory, byteOffset, byteCount),
                receivingTagged(peer, tag, Memory.NONE, 0, 0));
    }

    /** Starts a write to a peer's region. */
    public Request writeAsync(
            Peer peer, RemoteRegion region, long regionOffset, Memory memory, long byteOffset, long byteCount) {
        return postAsync(peer, writing(peer, region, regionOffset, memory, byteOffset, byteCount));
    }

    /** Writes to a peer's region, and blocks until the write completes. */
    public Result write(
            Peer peer, RemoteRegion region, long regionOffset, Memory memory, long byteOffset, long byteCount)
            throws InterruptedException {
        return post(peer, writing(peer, region, regionOffset, memory, byteOffset, byteCount));
    }

    private Post writing(
            Peer peer, RemoteRegion region, long regionOffset, Memory memory, long byteOffset, long byteCount) {
        check(memory, byteOffset, byteCount);
        return (on, context) -> on.tryWrite(peer, region, regionOffset, memory, byteOffset, byteCount, context);
    }

    /** Starts a read from a peer's region. */
    public Request readAsync(
            Peer peer, RemoteRegion region, long regionOffset, Memory memory, long byteOffset, long byteCount) {
        return postAsync(peer, reading(peer, region, regionOffset, memory, byteOffset, byteCount));
    }

    /** Reads from a peer's region, and blocks until the bytes are in the buffer. */
    public Result read(
            Peer peer, RemoteRegion region, long regionOffset, Memory memory, long byteOffset, long byteCount)
            throws InterruptedException {
        return post(peer, reading(peer, region, regionOffset, memory, byteOffset, byteCount));
    }

    private Post reading(
            Peer peer, RemoteRegion region, long regionOffset, Memory memory, long byteOffset, long byteCount) {
        check(memory, byteOffset, byteCount);
        return (on, context) -> on.tryRead(peer, region, regionOffset, memory, byteOffset, byteCount, context);
    }

    /**
     * Posts a custom operation. For a send, RMA operation or atomic, pass its peer; it is posted after the earlier
     * operations to that peer. For a receive, pass {@code null}; it is posted after the earlier receives.
     */
    public Request postAsync(@Nullable Peer peer, Post operation) {
        Request request = dispatcher.offer(peer == null ? RECEIVES : peer, operation);
        if (request == null) {
            request = new Request(dispatcher, 0, RECEIVES, operation);
            request.fail(new RejectedExecutionException("the endpoint's queue is full"));
        }
        return request;
    }

    /** Posts a custom operation as {@link #postAsync} does, and blocks until it completes. */
    public Result post(@Nullable Peer peer, Post operation) throws InterruptedException {
        return requireNonNull(
                requireNonNull(put(peer, operation, Long.MAX_VALUE)).await(Long.MAX_VALUE));
    }

    private @Nullable Request put(@Nullable Peer peer, Post operation, long nanos) throws InterruptedException {
        if (Thread.currentThread().equals(dispatcher.thread)) {
            throw new IllegalStateException("a blocking call on the endpoint's own thread would never end");
        }
        return dispatcher.put(peer == null ? RECEIVES : peer, operation, nanos);
    }

    private void check(Memory memory, long byteOffset, long byteCount) {
        Objects.checkFromIndexSize(byteOffset, byteCount, memory.byteSize());
        if (!memory.isDevice() && !memory.segment().isAccessibleBy(dispatcher.thread)) {
            throw new IllegalArgumentException("the memory is confined to one thread; use a shared arena");
        }
    }

    /**
     * Closes the endpoint. Requests that have not ended fail with {@link Errno#ECANCELED}. This waits at most two
     * seconds for the stages that depend on them, so a shutdown hook may call it. Closing again does nothing.
     */
    @Override
    public void close() {
        dispatcher.close();
    }
}
