package io.jfabric.runtime;

import io.jfabric.Endpoint;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Peer;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The future of an {@link AsyncEndpoint}'s operation. It completes with a {@link Result}, or fails with a
 * {@link FabricException}. The operation's buffer may then be reused.
 *
 * <p>If the application completes the future first, as {@link #orTimeout} does, the operation is cancelled if possible.
 * Otherwise the operation goes on, and its buffer must not be reused until {@link #ended()} completes.
 */
public final class Request extends CompletableFuture<Result> {
    final long context;
    final Object lane;
    final AsyncEndpoint.Post post;
    private final Dispatcher dispatcher;
    private final CompletableFuture<Result> outcome = new CompletableFuture<>();

    Request(Dispatcher dispatcher, long context, Object lane, AsyncEndpoint.Post post) {
        this.dispatcher = dispatcher;
        this.context = context;
        this.lane = lane;
        this.post = post;
        var _ = whenComplete((_, _) -> cancel(false));
    }

    /**
     * Returns a stage that completes when the operation itself ends, even if this future was completed earlier. From
     * then on, the buffer may be reused.
     */
    public CompletionStage<Result> ended() {
        return outcome.minimalCompletionStage();
    }

    /**
     * Cancels an operation that is still queued, or a receive that no message has matched. For a send that has been
     * posted, see {@link #cancelSend}.
     *
     * @return whether the operation was cancelled. If so, the buffer may be reused, and nothing was sent or received.
     *     If not, the operation ends as it would have
     */
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        if (!outcome.isDone() && dispatcher.withdraw(this)) {
            fail(new CancellationException("the operation was cancelled"));
        }
        return outcome.isCancelled();
    }

    /**
     * Cancels a send that is still queued, or that {@link Endpoint#cancelSend} can end. The request then fails.
     *
     * @return whether the send was cancelled. If so, the buffer may be reused
     */
    public boolean cancelSend() {
        return lane instanceof Peer peer && (cancel(false) || dispatcher.cancelSend(peer, this));
    }

    /** Blocks until the buffer is free, and withdraws the operation if it has not ended in some time. */
    Result await(Duration timeout) throws InterruptedException {
        try {
            outcome.get(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
        } catch (TimeoutException e) {
            if (cancel(false)) {
                throw new FabricException(Errno.ETIMEDOUT, "no reply has come in " + timeout.toMillis() + " ms", e);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException thrownBelow) {
            // with the stack of this thread
        }
        return await();
    }

    void succeed(Result result) {
        outcome.complete(result);
        complete(result);
    }

    void fail(RuntimeException failure) {
        outcome.completeExceptionally(failure);
        completeExceptionally(failure);
    }

    /** Blocks until the buffer is free. An interrupt that cannot withdraw the operation is kept for later. */
    Result await() throws InterruptedException {
        try {
            return outcome.get();
        } catch (InterruptedException e) {
            if (cancel(false)) {
                throw e;
            }
            Thread.currentThread().interrupt();
            Result result = outcome.exceptionally(_ -> null).join();
            if (outcome.isCompletedExceptionally()) {
                throw rethrown(outcome.exceptionNow());
            }
            return result;
        } catch (ExecutionException e) {
            throw rethrown(outcome.exceptionNow());
        }
    }

    /** Gives a failure the stack of the thread that has waited. */
    private static RuntimeException rethrown(Throwable failure) {
        return failure instanceof FabricException known
                ? new FabricException(known.errno(), String.valueOf(known.getMessage()), known)
                : (RuntimeException) failure;
    }
}
