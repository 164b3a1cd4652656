package io.jfabric.runtime;

import io.jfabric.Datatype;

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
 * <p>Any thread, a virtual one too, may call at any time, as under {@code MPI_THREAD_MULTIPLE}. The collectives of one
 * communicator must still start in the same order on all ranks, so give each thread a {@link #duplicate} for its own.
 * A call that waits also drives the progress of {@link Job#endpoint()}. If a waiting call is interrupted, all of the
 * job's communicators fail.
 *
 * <p>A wrong argument throws the JDK's usual exception before anything is sent. A blocking call allocates nothing if
 * its buffers have been used before.
 *
 * <p>Do not implement this interface or those that it extends, because later releases may add methods.
 */
public interface Communicator extends PointToPoint, CollectiveOperations, AutoCloseable {
    /** The colour of a rank that wants no communicator, and the rank of a process in one that it is not in ({@code MPI_UNDEFINED}). */
    int UNDEFINED = Integer.MIN_VALUE;

    /** Returns this process's rank in this communicator, from 0; or {@link #UNDEFINED}. */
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
     * <p>For the colour {@link #UNDEFINED}, the result stands for {@code MPI_COMM_NULL}. Its size is 0, its rank is
     * {@code UNDEFINED}, and it can only be closed.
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

    /** Returns the group of this communicator's ranks ({@code MPI_Comm_group}). */
    default Group group() {
        return Group.of(this);
    }

    /**
     * Returns a communicator of some of this one's ranks, in the group's order ({@code MPI_Comm_create},
     * {@code MPI_Comm_create_group}). Only the group's members need call this. Any other rank at once gets what
     * {@link #split} gives for {@link #UNDEFINED}.
     */
    Communicator create(Group group);

    /**
     * Joins the ranks by directed edges ({@code MPI_Dist_graph_create_adjacent}). All ranks must call this, and both ends of
     * an edge must name it.
     *
     * @param sources the ranks that send to this one
     * @param destinations the ranks that this one sends to
     */
    Graph graph(int[] sources, int[] destinations);

    /**
     * Joins the ranks by the edges that any of them gives, each edge once ({@code MPI_Dist_graph_create}). Edge <i>i</i> leads
     * from {@code from[i]} to {@code to[i]}. Each rank's sources and destinations are in ascending order. All ranks must call this.
     */
    default Graph graphOfEdges(int[] from, int[] to) {
        return Edges.toGraph(this, from, to);
    }

    /**
     * Makes a window in new, zeroed memory ({@code MPI_Win_allocate}). This is the fastest kind. All ranks must call this, with
     * one type and any counts.
     */
    Window allocateWindow(long count, Datatype type);

    /**
     * Makes a window in new, zeroed memory that every rank can also load and store ({@code MPI_Win_allocate_shared}). All ranks
     * must call this, and must be on {@linkplain #splitByHost one host}.
     */
    Window allocateSharedWindow(long count, Datatype type);

    /**
     * Makes a window of the caller's own values ({@code MPI_Win_create}). They may have no gaps, and may not be confined to a
     * thread. All ranks must call this, with one type and any counts.
     */
    Window createWindow(Values values);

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
     * Frees this communicator ({@code MPI_Comm_free}). Its requests go on, and the messages that nothing
     * has received are dropped. The call does not wait for other ranks. Closing again does nothing. Closing {@link Job#world()} also does nothing, because that communicator
     * lasts as long as its job.
     */
    @Override
    void close();
}
