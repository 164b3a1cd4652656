package io.jfabric.runtime;

import io.jfabric.FabricException;

/**
 * The collectives of a {@link Communicator}: the calls in which all of its ranks take part. All ranks must make these
 * calls in the same order, with the same roots, types and reducers, and with matching counts. Only {@link #barrier} is
 * guaranteed to wait for every rank.
 *
 * <p>Each collective has a blocking form, whose buffers may be reused when it returns. It also has a non-blocking
 * {@code start} form like {@code MPI_Ibcast}, whose {@link PendingRequest} owns the buffers until it ends. Several
 * collectives may be in progress at once.  {@link Communicator} says which threads may call.
 *
 * <p>A call throws a {@link FabricException} if a rank has died, or if the ranks have made different calls. A difference
 * that makes no rank wait fails a later call, or at the latest {@link Job#close}.
 * Its buffers may then be reused, and every later call on any communicator of this job fails too.
 *
 * <p>A floating-point result depends on the number of ranks, their hosts and the number of elements. Given those, it is
 * the same on every rank and in every run.
 */
public interface CollectiveOperations {
    /** Waits until every rank has called this. */
    void barrier();

    /** Copies the root's {@code data} into {@code data} on every other rank ({@code MPI_Bcast}). */
    void broadcast(Values data, int root);

    /**
     * Combines {@code source} from all ranks, element by element, into the root's {@code target} ({@code MPI_Reduce}).
     * The root may pass the same values for both. On other ranks, {@code target} is ignored.
     */
    void reduce(Values source, Values target, Reducer reducer, int root);

    /**
     * Combines {@code source} from all ranks, element by element, into every rank's {@code target}
     * ({@code MPI_Allreduce}). The source and the target may be the same.
     */
    void allreduce(Values source, Values target, Reducer reducer);

    /**
     * Combines {@code source} from ranks 0 up to and including this one into {@code target} ({@code MPI_Scan}). The
     * source and the target may be the same.
     */
    void scan(Values source, Values target, Reducer reducer);

    /**
     * Combines {@code source} from the ranks below this one into {@code target} ({@code MPI_Exscan}). The source and
     * the target may be the same. Rank 0's target is left unchanged.
     */
    void exclusiveScan(Values source, Values target, Reducer reducer);

    /**
     * Combines {@code source} from all ranks, and splits the result into equal blocks
     * ({@code MPI_Reduce_scatter_block}). Rank <i>i</i> gets block <i>i</i> in {@code target}. To work in place, pass
     * the first block of the source as the target, or this rank's own.
     */
    void reduceScatter(Values source, Values target, Reducer reducer);

    /**
     * Combines {@code source} from all ranks, and puts part <i>i</i> of the result in rank <i>i</i>'s {@code target}
     * ({@code MPI_Reduce_scatter}). All ranks must divide the source into the same parts. The target may be a slice
     * of the source.
     */
    void reduceScatterv(Parts source, Values target, Reducer reducer);

    /**
     * Collects every rank's {@code part} in the root's {@code whole}, in rank order ({@code MPI_Gather}). On other
     * ranks, {@code whole} is ignored. To gather in place, the root passes its own slice of {@code whole} as
     * {@code part}.
     */
    void gather(Values part, Values whole, int root);

    /** Does what {@link #gather} does for parts of different lengths. */
    void gatherv(Values part, Parts whole, int root);

    /**
     * Splits the root's {@code whole} into equal blocks, and puts block <i>i</i> in rank <i>i</i>'s {@code part}
     * ({@code MPI_Scatter}). On other ranks, {@code whole} is ignored. To scatter in place, the root passes its own
     * slice of {@code whole} as {@code part}.
     */
    void scatter(Values whole, Values part, int root);

    /** Does what {@link #scatter} does for parts of different lengths. */
    void scatterv(Parts whole, Values part, int root);

    /**
     * Collects every rank's {@code part} in every rank's {@code whole}, in rank order ({@code MPI_Allgather}). To
     * gather in place, a rank passes its own slice of {@code whole} as {@code part}.
     */
    void allgather(Values part, Values whole);

    /** Does what {@link #allgather} does for parts of different lengths. */
    void allgatherv(Values part, Parts whole);

    /**
     * Splits {@code source} into equal blocks, and sends one to each rank ({@code MPI_Alltoall}). Block <i>j</i> of
     * rank <i>i</i>'s source becomes block <i>i</i> of rank <i>j</i>'s target. The source and the target may be the
     * same.
     */
    void allToAll(Values source, Values target);

    /**
     * Sends part <i>j</i> of the source to rank <i>j</i>, and fills part <i>i</i> of the target from rank <i>i</i>. The
     * source and the target may be the same.
     */
    void allToAllv(Parts source, Parts target);

    /** Combines the data of all ranks in place. */
    default void allreduce(Values data, Reducer reducer) {
        allreduce(data, data, reducer);
    }

    /** Combines one number from each rank, and returns the result on every rank. */
    double allreduce(double value, Reducer reducer);

    /** Combines one number from each rank, and returns the result on every rank. */
    long allreduce(long value, Reducer reducer);

    /** Starts {@link #barrier}. */
    PendingRequest startBarrier();

    /** Starts {@link #broadcast}. */
    PendingRequest startBroadcast(Values data, int root);

    /** Starts {@link #reduce}. */
    PendingRequest startReduce(Values source, Values target, Reducer reducer, int root);

    /** Starts {@link #allreduce(Values, Values, Reducer)}. */
    PendingRequest startAllreduce(Values source, Values target, Reducer reducer);

    /** Starts {@link #scan}. */
    PendingRequest startScan(Values source, Values target, Reducer reducer);

    /** Starts {@link #exclusiveScan}. */
    PendingRequest startExclusiveScan(Values source, Values target, Reducer reducer);

    /** Starts {@link #reduceScatter}. */
    PendingRequest startReduceScatter(Values source, Values target, Reducer reducer);

    /** Starts {@link #reduceScatterv}. */
    PendingRequest startReduceScatterv(Parts source, Values target, Reducer reducer);

    /** Starts {@link #gather}. */
    PendingRequest startGather(Values part, Values whole, int root);

    /** Starts {@link #gatherv}. */
    PendingRequest startGatherv(Values part, Parts whole, int root);

    /** Starts {@link #scatter}. */
    PendingRequest startScatter(Values whole, Values part, int root);

    /** Starts {@link #scatterv}. */
    PendingRequest startScatterv(Parts whole, Values part, int root);

    /** Starts {@link #allgather}. */
    PendingRequest startAllgather(Values part, Values whole);

    /** Starts {@link #allgatherv}. */
    PendingRequest startAllgatherv(Values part, Parts whole);

    /** Starts {@link #allToAll}. */
    PendingRequest startAllToAll(Values source, Values target);

    /** Starts {@link #allToAllv}. */
    PendingRequest startAllToAllv(Parts source, Parts target);
}
