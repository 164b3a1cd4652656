package io.jfabric;

/**
 * Takes the entries of a {@link CompletionQueue}, in order. It runs on the polling thread, with no lock held, and may
 * post and poll. If it throws, its entry has been consumed and the later ones remain.
 */
@FunctionalInterface
public interface CompletionHandler {
    /** Takes a success. The view is valid until this method returns. */
    void onCompletion(Completion completion);

    /**
     * Takes a failure.
     *
     * @throws FabricException unless it is overridden, so that no failure passes for a success
     */
    default void onError(FailedCompletion failure) {
        throw failure.toException();
    }
}
