package io.jfabric.runtime;

import io.jfabric.AtomicOperator;

/**
 * Some values of each rank of a communicator, which the other ranks read and change without that rank's help ({@code MPI_Win}).
 * A rank that computes or sleeps holds up nobody. Get a window from {@link Communicator#allocateWindow}.
 *
 * {@snippet :
 * try (Window counters = world.allocateWindow(1, Datatype.INT64)) {
 *     long ticket = counters.fetchAndApply(1, AtomicOperator.SUM, 0, 0);
 * }
 * }
 *
 * <p>An access names a rank, and the index of an element in that rank's values. Its local values must have the window's
 * type. A method without a result only starts its access: the local values belong to the window until {@link #flush},
 * {@link #unlock} or {@link #fence} has returned, and only then is the access sure to have had its effect.
 *
 * <p>Accesses may be made at any time and by any thread, with or without a lock. The atomic ones are atomic for each
 * element, and those from one rank take effect in their order. Any other two accesses to one element, of which one
 * writes, must be kept apart by a fence, a lock or a flush. Do not implement this interface.
 */
public interface Window extends AutoCloseable {
    /** Returns this rank's values. A {@link #flush()} puts the rank's own loads and stores in order with accesses. */
    Values values();

    /**
     * Returns another rank's values, for this one to load and store ({@code MPI_Win_shared_query}). Those of all ranks lie
     * end to end.
     *
     * @throws IllegalStateException unless the window is from {@link Communicator#allocateSharedWindow}
     */
    Values valuesOf(int rank);

    /** Returns the number of a rank's values. */
    long count(int rank);

    /** Starts to write some values ({@code MPI_Put}). */
    void put(Values source, int rank, long index);

    /** Starts to read some values ({@code MPI_Get}). */
    void get(Values target, int rank, long index);

    /** Starts to combine some values into a rank's, atomically ({@code MPI_Accumulate}). {@link AtomicOperator#WRITE} is {@code MPI_REPLACE}. */
    void accumulate(Values source, AtomicOperator operator, int rank, long index);

    /** Does the same, and reads what was there into {@code former} ({@code MPI_Get_accumulate}). {@link AtomicOperator#READ} is {@code MPI_NO_OP}. */
    void getAndAccumulate(Values source, Values former, AtomicOperator operator, int rank, long index);

    /** Combines a number into one integer element, atomically, and returns what was there ({@code MPI_Fetch_and_op}). */
    long fetchAndApply(long operand, AtomicOperator operator, int rank, long index);

    /** Combines a number into one floating-point element, atomically, and returns what was there. */
    double fetchAndApply(double operand, AtomicOperator operator, int rank, long index);

    /** Replaces one integer element if it is as expected, atomically, and returns what was there ({@code MPI_Compare_and_swap}). */
    long compareAndSwap(long expected, long value, int rank, long index);

    /** Waits for this rank's accesses to one rank ({@code MPI_Win_flush}). */
    void flush(int rank);

    /** Waits for all of this rank's accesses ({@code MPI_Win_flush_all}, {@code MPI_Win_sync}). */
    void flush();

    /** Waits for all accesses that any rank has started before its own call ({@code MPI_Win_fence}). All ranks must call this. */
    void fence();

    /** Waits until nobody else holds the lock of a rank's values, and takes it ({@code MPI_Win_lock}). Locks are granted in order, and are not reentrant. */
    void lock(int rank);

    /** Takes that lock together with any others who share it ({@code MPI_LOCK_SHARED}). */
    void lockShared(int rank);

    /** Waits for this rank's accesses to a rank, and gives up that rank's lock ({@code MPI_Win_unlock}). */
    void unlock(int rank);

    /** Shares the lock of every rank ({@code MPI_Win_lock_all}). */
    void lockAll();

    /** Gives up the lock of every rank ({@code MPI_Win_unlock_all}). */
    void unlockAll();

    /**
     * Gives up this rank's locks, waits as {@link #fence} does, and frees the window with any memory that it has allocated
     * ({@code MPI_Win_free}). All ranks must call this. Closing again does nothing.
     */
    @Override
    void close();
}
