package io.jfabric.runtime;

import io.jfabric.Endpoint;
import io.jfabric.FabricException;
import io.jfabric.Peer;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The future of an {@link AsyncEndpoint}'s operation. It completes with a {@link Result}, or fails with a
 * {@link FabricException}. The operation's buffer may then be reused.
 *
 * <p>The application may complete the future first, as {@link #orTimeout} does. That never loses a message: a receive is
 * {@linkplain Endpoint#abort aborted}, and its message goes to the next one. If the message has just arrived whole, the
 * future completes with that instead. Any other operation is cancelled if it is still queued. Otherwise it goes on, and
 * its buffer must not be reused until {@link #ended()} completes.
 */
public final class Request extends CompletableFuture<Result> {
    /** The pause before another try at giving up an operation that is about to end. */
    private static final long RETRY_MILLIS = 10;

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
        if (tryWithdraw(false)) {
            super.completeExceptionally(new CancellationException("the operation was cancelled"));
        }
        return outcome.isCancelled();
    }

    private boolean tryWithdraw(boolean aborts) {
        if (!outcome.isDone() && dispatcher.withdraw(this, aborts)) {
            outcome.cancel(false);
        }
        return outcome.isCancelled();
    }

    @Override
    public boolean complete(Result value) {
        return completeEarly(() -> super.complete(value));
    }

    @Override
    public boolean completeExceptionally(Throwable failure) {
        Objects.requireNonNull(failure);
        return completeEarly(() -> super.completeExceptionally(failure));
    }

    private boolean completeEarly(BooleanSupplier completion) {
        if (lane instanceof Peer || tryWithdraw(true)) {
            return completion.getAsBoolean();
        }
        if (!outcome.isDone()) {
            delayedExecutor(RETRY_MILLIS, TimeUnit.MILLISECONDS).execute(() -> completeEarly(completion));
        }
        return false;
    }

    /**
     * Cancels a send that is still queued, or that {@link Endpoint#cancelSend} can end. The request then fails.
     *
     * @return whether the send was cancelled. If so, the buffer may be reused
     */
    public boolean cancelSend() {
        return lane instanceof Peer peer && (cancel(false) || dispatcher.cancelSend(peer, this));
    }

    void succeed(Result result) {
        outcome.complete(result);
        super.complete(result);
    }

    void fail(RuntimeException failure) {
        outcome.completeExceptionally(failure);
        super.completeExceptionally(failure);
    }

    /**
     * Blocks until the buffer is free, and returns {@code null} if the operation has been aborted after some time. If
     * it ends by itself in spite of an interrupt, that is kept for later.
     */
    @Nullable
    Result await(long nanos) throws InterruptedException {
        boolean interrupted = false;
        for (long patience = nanos; !outcome.isDone(); patience = TimeUnit.MILLISECONDS.toNanos(RETRY_MILLIS)) {
            try {
                var _ = patience == Long.MAX_VALUE ? outcome.get() : outcome.get(patience, TimeUnit.NANOSECONDS);
            } catch (InterruptedException e) {
                interrupted = true;
            } catch (TimeoutException | ExecutionException e) {
                // the outcome says which
            }
            if (tryWithdraw(true)) {
                if (interrupted) {
                    throw new InterruptedException();
                }
                return null;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        if (outcome.isCompletedExceptionally()) {
            throw rethrown(outcome.exceptionNow());
        }
        return outcome.resultNow();
    }

    /** Gives a failure the stack of the thread that has waited. */
    private static RuntimeException rethrown(Throwable failure) {
        return failure instanceof FabricException known
                ? new FabricException(known.errno(), String.valueOf(known.getMessage()), known)
                : (RuntimeException) failure;
    }
}
