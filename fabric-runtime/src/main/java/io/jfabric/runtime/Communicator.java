package io.jfabric.runtime;

import io.jfabric.FabricException;

/**
 * A group of a {@link Job}'s ranks that exchange messages and run collectives ({@code MPI_Comm}). The messages and
 * collectives of one communicator never match those of another.
 *
 * {@snippet :
 * Communicator world = job.world();
 * int[] token = {world.rank()};
 * world.sendReceive(Values.of(token), (world.rank() + 1) % world.size(), Values.of(token), Communicator.ANY_SOURCE, 0);
 * long sum = world.allreduce(token[0], Reduction.SUM);
 * }
 *
 * <p>Only one thread at a time may use a job's communicators and their requests, as under
 * {@code MPI_THREAD_SERIALIZED}. A call that waits also drives the progress of {@link Job#endpoint()}. If a waiting
 * call is interrupted, all of the job's communicators fail.
 *
 * <p>A wrong argument throws the JDK's usual exception before anything is sent. A blocking call allocates nothing if
 * its buffers have been used before.
 *
 * <p>Do not implement this interface or those that it extends, because later releases may add methods.
 */
public interface Communicator extends PointToPoint, CollectiveOperations, AutoCloseable {
    /** Returns this process's rank in this communicator, from 0. */
    int rank();

    /** Returns the number of ranks. */
    int size();

    /** Converts a rank of this communicator to the same process's rank in {@link Job#world()}. */
    int worldRank(int rank);

    /**
     * Splits this communicator into one new communicator for each {@code colour}, and returns the one that this rank is
     * in ({@code MPI_Comm_split}). The new ranks are ordered by {@code key}, and then by their rank here. All ranks
     * must call this.
     *
     * @throws FabricException if a rank has 4,095 communicators that it has not closed
     */
    Communicator split(int colour, int key);

    /**
     * Returns a new communicator of the ranks on this rank's host ({@code MPI_Comm_split_type}). A container with its
     * own network namespace counts as a separate host. All ranks must call this.
     */
    Communicator splitByHost();

    /**
     * Returns another communicator of the same ranks, for instance for a library ({@code MPI_Comm_dup}). All ranks must
     * call this.
     */
    Communicator duplicate();

    /**
     * Lays the ranks out as a Cartesian grid, in row-major order ({@code MPI_Cart_create}). All ranks must call this.
     *
     * @param sizes the number of ranks along each dimension. Their product must equal {@link #size()}; see
     *     {@link Grid#balancedSizes}
     * @param periodic whether each dimension wraps around
     */
    default Grid grid(int[] sizes, boolean[] periodic) {
        return Grid.over(this, sizes, periodic);
    }

    /**
     * Frees this communicator ({@code MPI_Comm_free}). Its requests must have ended first. The call does not wait for
     * other ranks. Closing again does nothing. Closing {@link Job#world()} also does nothing, because that communicator
     * lasts as long as its job.
     */
    @Override
    void close();
}
