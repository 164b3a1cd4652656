package io.jfabric.runtime;

import io.jfabric.FabricException;

/**
 * Operations in which every rank of a {@link Job} takes part, named as in MPI. Every collective here is also a barrier.
 * {@link Job#world()} offers more collectives, which are not barriers.
 *
 * <ul>
 *   <li>All ranks make the same calls in the same order, with the same counts, types, roots and reductions. On each
 *       rank, one thread at a time may call.
 *   <li>A call blocks, and returns only after every rank has made it. Its buffers may be reused once it returns or
 *       throws. While it waits, it also drives the progress of {@link Job#endpoint()}.
 *   <li>A wrong argument throws the JDK's usual exception before anything is sent, and the call can be made again.
 *   <li>If a rank dies, leaves the job or is interrupted while it waits, the other ranks get a {@link FabricException}
 *       that names it. They also get one if they detect that the ranks made different calls. Every later collective
 *       then fails too, but the job's endpoint goes on working.
 *   <li>A floating-point result depends on the number of ranks and of elements. Given those, it is the same on every
 *       rank and in every run.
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

    /** Copies the root's {@code data} into {@code data} on every other rank. */
    public void broadcast(Values data, int root) {
        all.broadcast(data, root);
    }

    /**
     * Combines {@code source} from all ranks, element by element, into the root's {@code target}. The root may pass the
     * same values for both. On other ranks, {@code target} is ignored.
     */
    public void reduce(Values source, Values target, Reduction reduction, int root) {
        all.reduce(source, target, reduction, root);
    }

    /**
     * Combines {@code source} from all ranks, element by element, into every rank's {@code target}. The source and the
     * target may be the same.
     */
    public void allreduce(Values source, Values target, Reduction reduction) {
        all.allreduce(source, target, reduction);
    }

    /** Combines one number from each rank, and returns the result on every rank. */
    public double allreduce(double value, Reduction reduction) {
        return all.allreduce(value, reduction);
    }

    /** Combines one number from each rank, and returns the result on every rank. */
    public long allreduce(long value, Reduction reduction) {
        return all.allreduce(value, reduction);
    }

    /**
     * Collects every rank's {@code part} in the root's {@code whole}, in rank order. On other ranks, {@code whole} is
     * ignored.
     */
    public void gather(Values part, Values whole, int root) {
        all.gather(part, whole, root);
    }

    /**
     * Splits the root's {@code whole} into equal blocks, and puts block <i>i</i> in rank <i>i</i>'s {@code part}. On
     * other ranks, {@code whole} is ignored.
     */
    public void scatter(Values whole, Values part, int root) {
        all.scatter(whole, part, root);
    }

    /**
     * Collects every rank's {@code part} in every rank's {@code whole}, in rank order. A rank's {@code part} may be a
     * slice of its {@code whole}.
     */
    public void allgather(Values part, Values whole) {
        all.allgather(part, whole);
    }

    /**
     * Combines {@code source} from all ranks, and splits the result into equal blocks. Rank <i>i</i> gets block
     * <i>i</i> in {@code target}, which must not overlap the source.
     */
    public void reduceScatter(Values source, Values target, Reduction reduction) {
        all.reduceScatter(source, target, reduction);
    }

    /**
     * Splits {@code source} into equal blocks, and sends one to each rank. Block <i>j</i> of rank <i>i</i>'s source
     * becomes block <i>i</i> of rank <i>j</i>'s target. The source and the target must not overlap.
     */
    public void allToAll(Values source, Values target) {
        all.allToAll(source, target);
    }
}
