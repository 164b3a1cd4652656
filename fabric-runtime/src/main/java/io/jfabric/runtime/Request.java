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
 * An operation of an {@link AsyncEndpoint}. It completes with its result, or with a {@link FabricException}, and its
 * buffer is then free.
 *
 * <p>If the application completes it first, as {@link #orTimeout} does, the operation is withdrawn where it can be.
 * Otherwise it goes on, and its buffer is free only when {@link #ended()} is.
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
     * Returns the end of the operation itself, whatever has been done to this future. From then on the buffer is free.
     */
    public CompletionStage<Result> ended() {
        return outcome.minimalCompletionStage();
    }

    /**
     * Withdraws an operation that is still queued, or a receive that no message has matched. For a send that has been posted, see {@link #cancelSend}.
     *
     * @return whether it has been withdrawn. If so, the buffer is free, and nothing was sent or received. If not, the
     *     operation ends as it would have
     */
    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        if (!outcome.isDone() && dispatcher.withdraw(this)) {
            fail(new CancellationException("the operation was cancelled"));
        }
        return outcome.isCancelled();
    }

    /**
     * Withdraws a send that is queued, or that {@link Endpoint#cancelSend} can end. The request then fails.
     *
     * @return whether it has been withdrawn. If so, the buffer is free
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
