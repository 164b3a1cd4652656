package io.jfabric.runtime;

/**
 * The ranks of a communicator, joined by directed edges, and the collectives in which each rank deals only with its
 * neighbours. Get one from {@link Communicator#graph} or {@link Grid#neighbours}. A block or a part of what is sent
 * belongs to each of the {@link #destinations} in turn, and one of what is received to each of the {@link #sources}.
 *
 * <p>All ranks must make each call, by the rules of {@link CollectiveOperations}. Do not implement this interface.
 */
public interface Graph extends AutoCloseable {
    /** Returns the graph's own communicator, in which each process keeps its rank. */
    Communicator communicator();

    /** Returns the ranks that send to this one. */
    int[] sources();

    /** Returns the ranks that this one sends to. */
    int[] destinations();

    /** Sends {@code part} to each destination, and fills a block of {@code whole} from each source ({@code MPI_Neighbor_allgather}). */
    void allgather(Values part, Values whole);

    /** Does what {@link #allgather} does for parts of different lengths. */
    void allgatherv(Values part, Parts whole);

    /** Sends a block of {@code source} to each destination, and fills a block of {@code target} from each source ({@code MPI_Neighbor_alltoall}). */
    void allToAll(Values source, Values target);

    /** Does what {@link #allToAll} does for parts of different lengths. */
    void allToAllv(Parts source, Parts target);

    /** Starts {@link #allgather}. */
    PendingRequest startAllgather(Values part, Values whole);

    /** Starts {@link #allgatherv}. */
    PendingRequest startAllgatherv(Values part, Parts whole);

    /** Starts {@link #allToAll}. */
    PendingRequest startAllToAll(Values source, Values target);

    /** Starts {@link #allToAllv}. */
    PendingRequest startAllToAllv(Parts source, Parts target);

    /** Closes the graph's communicator. */
    @Override
    void close();
}
