package io.jfabric.runtime;

import io.jfabric.FabricException;

/**
 * A group of a {@link Job}'s ranks, with messages and collectives that never match those of another ({@code MPI_Comm}).
 *
 * {@snippet :
 * Communicator world = job.world();
 * int[] token = {world.rank()};
 * world.sendReceive(Values.of(token), (world.rank() + 1) % world.size(), Values.of(token), Communicator.ANY_SOURCE, 0);
 * long sum = world.allreduce(token[0], Reduction.SUM);
 * }
 *
 * <p>One thread at a time may call the communicators of a job, their requests and {@link Job#collectives()}, as under {@code
 * MPI_THREAD_SERIALIZED}. A call that waits also drives the job's own endpoint. Interrupting it fails all of the job's communicators. A
 * wrong argument throws the JDK's usual exception before anything is sent. Blocking calls allocate nothing once their buffers have
 * been used.
 *
 * <p>This interface and those that it extends are not for others to implement: later releases may add methods.
 */
public interface Communicator extends PointToPoint, CollectiveOperations, AutoCloseable {
    /** Returns this process's number in this communicator, from 0. */
    int rank();

    /** Returns the number of ranks. */
    int size();

    /** Returns the number in the whole job of one of this communicator's ranks. */
    int worldRank(int rank);

    /**
     * Gives the ranks that have the same colour a communicator of their own, in the order of their keys and then of their ranks here
     * ({@code MPI_Comm_split}). All ranks call this.
     *
     * @throws FabricException if a rank has 4,095 communicators that it has not closed
     */
    Communicator split(int colour, int key);

    /** Gives the ranks of each host a communicator of their own ({@code MPI_Comm_split_type}). Containers with their own networks count as hosts. */
    Communicator splitByHost();

    /** Returns another communicator of the same ranks, for instance for a library ({@code MPI_Comm_dup}). All ranks call this. */
    Communicator duplicate();

    /**
     * Lays the ranks out as a Cartesian grid, whose last coordinate runs fastest ({@code MPI_Cart_create}). All ranks call this.
     *
     * @param sizes the ranks along each dimension, whose product is the number of ranks; see {@link Grid#balancedSizes}
     * @param periodic whether each dimension wraps around
     */
    default Grid grid(int[] sizes, boolean[] periodic) {
        return Grid.over(this, sizes, periodic);
    }

    /**
     * Gives this communicator up ({@code MPI_Comm_free}). It waits for no other rank, and its requests must have ended. Closing again does
     * nothing, and so does closing {@link Job#world()}, which ends with its job.
     */
    @Override
    void close();
}
