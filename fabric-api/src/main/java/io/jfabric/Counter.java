package io.jfabric;

import java.time.Duration;

/**
 * Counts operations as they end ({@code fid_cntr}), injects included, whether or not they make entries. A failure goes
 * to the error count, and to the queue as well. Several endpoints may share a counter.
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
     * @throws FabricException with {@link Errno#EAVAIL} if the threshold has not been reached, and there is a failure
     *     that neither this method nor {@link #errors()} had reported when the call began
     * @throws InterruptedException if the thread is interrupted while it waits
     */
    boolean await(long threshold, Duration timeout) throws InterruptedException;

    /** Ends the current waits or, if there is none, the next. Any thread may call this at either threading level. */
    void signal();

    /** Closes this counter, after any endpoints that are still bound to it. */
    @Override
    void close();
}
