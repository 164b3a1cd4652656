package io.jfabric;

/**
 * The callback to which a {@link CompletionQueue} passes its entries, in order. It runs on the polling thread with no
 * lock held, so it may post operations and poll. If it throws, the current entry is consumed and the later ones stay in
 * the queue.
 */
@FunctionalInterface
public interface CompletionHandler {
    /** Handles an operation that succeeded. The {@code completion} object is valid only until this method returns. */
    void onCompletion(Completion completion);

    /**
     * Handles an operation that failed.
     *
     * @throws FabricException unless you override this method, so that a failure cannot be mistaken for a success
     */
    default void onError(FailedCompletion failure) {
        throw failure.toException();
    }
}
