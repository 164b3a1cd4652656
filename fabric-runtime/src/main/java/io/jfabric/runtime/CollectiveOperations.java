package io.jfabric.runtime;

import io.jfabric.FabricException;

/**
 * The calls in which every rank of a {@link Communicator} takes part. All ranks make them in the same order, with the same roots,
 * types and reducers, and with counts that fit each other. Only {@link #barrier} is sure to wait for every rank.
 *
 * <p>Each has a form that only starts it, as {@code MPI_Ibcast} does. Several may be under way at once. A call first waits for a collective that is still under way 4,096 calls before it.
 *
 * <p>If a rank has died, or ranks are seen to differ in their calls, the call throws a {@link FabricException} that says so. Its buffers
 * are then free, and every later call on any communicator of this job fails too. A floating-point result depends on the number of
 * ranks, their hosts and the number of elements, and is the same on every rank and in every run.
 */
public interface CollectiveOperations {
    /** Waits until every rank has called this. */
    void barrier();

    /** Copies the root's data into that of every other rank. */
    void broadcast(Values data, int root);

    /** Combines the sources of all ranks into the root's target, which may be its source. Other targets are ignored. */
    void reduce(Values source, Values target, Reducer reducer, int root);

    /** Combines the sources of all ranks into the target of each, which may be its source. */
    void allreduce(Values source, Values target, Reducer reducer);

    /** Combines the sources of ranks 0 to this one into the target, which may be the source. */
    void scan(Values source, Values target, Reducer reducer);

    /** Combines the sources of the ranks before this one into the target, which may be the source. Rank 0's target is left as it is. */
    void exclusiveScan(Values source, Values target, Reducer reducer);

    /** Combines the sources of all ranks, and cuts the result into their equal targets, in rank order. */
    void reduceScatter(Values source, Values target, Reducer reducer);

    /** Combines the sources of all ranks, which have the same parts, and gives each rank its part of the result. */
    void reduceScatterv(Parts source, Values target, Reducer reducer);

    /** Puts the parts of all ranks, in rank order, in the root's whole. Other wholes are ignored. The root's part may lie at its place in the whole. */
    void gather(Values part, Values whole, int root);

    /** Does what {@link #gather} does for parts of different lengths. */
    void gatherv(Values part, Parts whole, int root);

    /** Cuts the root's whole into the parts of all ranks, in rank order. Other wholes are ignored. The root's part may lie at its place in the whole. */
    void scatter(Values whole, Values part, int root);

    /** Does what {@link #scatter} does for parts of different lengths. */
    void scatterv(Parts whole, Values part, int root);

    /** Puts the parts of all ranks, in rank order, in the whole of each. A part may lie at its place in the whole. */
    void allgather(Values part, Values whole);

    /** Does what {@link #allgather} does for parts of different lengths. */
    void allgatherv(Values part, Parts whole);

    /** Cuts each rank's source into equal blocks, and puts block <i>j</i> of rank <i>i</i> in block <i>i</i> of rank <i>j</i>'s target, which may be its source. */
    void allToAll(Values source, Values target);

    /** Sends part <i>j</i> of the source to rank <i>j</i>, and fills part <i>i</i> of the target from rank <i>i</i>. The two may be the same. */
    void allToAllv(Parts source, Parts target);

    /** Combines the data of all ranks in place. */
    default void allreduce(Values data, Reducer reducer) {
        allreduce(data, data, reducer);
    }

    /** Combines one number of each rank. */
    double allreduce(double value, Reducer reducer);

    /** Combines one number of each rank. */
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
