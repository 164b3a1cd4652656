package io.jfabric.runtime;

import io.jfabric.FabricException;

/**
 * Operations in which every rank of a {@link Job} takes part, named as in MPI. Each is also a barrier; {@link Job#world()} has more of them, and those are not.
 *
 * <ul>
 *   <li>All ranks make the same calls in the same order, with the same counts, types, roots and reductions. On each, one
 *       thread at a time may call.
 *   <li>A call blocks, and returns only after every rank has made it. Its buffers are then free, also after a failure.
 *       While it waits, it drives the job's endpoint too.
 *   <li>A wrong argument throws the JDK's usual exception before anything is sent, and the call can be made again.
 *   <li>If a rank has died or left, or its thread is interrupted in a wait, the others get a {@link FabricException} that
 *       names it. So they do where ranks are seen to differ in their calls. Every later collective then fails too; the
 *       job's endpoint goes on working.
 *   <li>A floating-point result depends on the number of ranks and of elements, and is the same on every rank and in every run.
 * </ul>
 */
public final class Collectives {
    private final Communicator all;

    Collectives(Communicator all) {
        this.all = all;
    }

    /** Waits until every rank has called this. */
    public void barrier() {
        all.barrier();
    }

    /** Copies the root's data into that of every other rank. */
    public void broadcast(Values data, int root) {
        all.broadcast(data, root);
    }

    /** Combines the sources of all ranks into the root's target, which may be its source. Other targets are ignored. */
    public void reduce(Values source, Values target, Reduction reduction, int root) {
        all.reduce(source, target, reduction, root);
    }

    /** Combines the sources of all ranks into the target of each, which may be its source. */
    public void allreduce(Values source, Values target, Reduction reduction) {
        all.allreduce(source, target, reduction);
    }

    /** Combines one number of each rank. */
    public double allreduce(double value, Reduction reduction) {
        return all.allreduce(value, reduction);
    }

    /** Combines one number of each rank. */
    public long allreduce(long value, Reduction reduction) {
        return all.allreduce(value, reduction);
    }

    /** Puts the parts of all ranks, in rank order, in the root's whole. Other wholes are ignored. */
    public void gather(Values part, Values whole, int root) {
        all.gather(part, whole, root);
    }

    /** Cuts the root's whole into the parts of all ranks, in rank order. Other wholes are ignored. */
    public void scatter(Values whole, Values part, int root) {
        all.scatter(whole, part, root);
    }

    /** Puts the parts of all ranks, in rank order, in the whole of each. A part may lie in its rank's whole. */
    public void allgather(Values part, Values whole) {
        all.allgather(part, whole);
    }

    /** Combines the sources of all ranks, and cuts the result into their equal targets, in rank order. */
    public void reduceScatter(Values source, Values target, Reduction reduction) {
        all.reduceScatter(source, target, reduction);
    }

    /**
     * Cuts each rank's source into equal blocks, and puts block <i>j</i> of rank <i>i</i> in block <i>i</i> of rank
     * <i>j</i>'s target.
     */
    public void allToAll(Values source, Values target) {
        all.allToAll(source, target);
    }
}
