package io.jfabric;

import java.time.Duration;

/**
 * Counts operations as they end ({@code fid_cntr}), including injects and others that make no entry in a completion
 * queue. A failure adds to a separate error count, and is also reported in the completion queue. Bind a counter with
 * {@link EndpointBuilder#bind(Counter, Counted...)}. Several endpoints may share one.
 */
public interface Counter extends AutoCloseable {
    /** Drives the progress of the bound endpoints, and returns the number of successes ({@code fi_cntr_read}). */
    long value();

    /** Drives progress, and returns the number of failures ({@code fi_cntr_readerr}). */
    long errors();

    /** Adds to the number of successes. */
    void add(long amount);

    /** Replaces the number of successes. */
    void set(long value);

    /** Adds to the number of failures. */
    void addErrors(long amount);

    /** Replaces the number of failures. */
    void setErrors(long value);

    /**
     * Drives progress until the value is at least {@code threshold} ({@code fi_cntr_wait}). It spins briefly, and then
     * sleeps.
     *
     * @param timeout the longest wait; zero or less does not wait
     * @return {@code false} after the time-out or a {@link #signal()}
     * @throws FabricException with {@link Errno#EAVAIL} if an operation has failed and the threshold has not been
     *     reached. A failure that this method or {@link #errors()} had reported before the call began does not count
     * @throws InterruptedException if the thread is interrupted while it waits
     */
    boolean await(long threshold, Duration timeout) throws InterruptedException;

    /**
     * Wakes the threads that are waiting in {@link #await}. If none is waiting, the next wait ends at once. Any thread
     * may call this, even under {@link Threading#DOMAIN}.
     */
    void signal();

    /** Closes any endpoints that are still bound to this counter, and then the counter itself. */
    @Override
    void close();
}
