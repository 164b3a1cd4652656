package io.jfabric.runtime;

import io.jfabric.Capability;
import io.jfabric.Datatype;
import io.jfabric.Domain;
import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.runtime.collective.Exchange;
import io.jfabric.runtime.collective.Moves;
import io.jfabric.runtime.collective.Reductions;

/**
 * Operations in which every rank of a {@link Job} takes part, named as in MPI.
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
    private enum Kind {
        BARRIER,
        BROADCAST,
        REDUCE,
        ALLREDUCE,
        GATHER,
        SCATTER,
        ALLGATHER,
        REDUCE_SCATTER,
        ALL_TO_ALL
    }

    private final Exchange exchange;
    private final Moves moves;
    private final Reductions reductions;
    private final double[] oneDouble = new double[1];
    private final long[] oneLong = new long[1];
    private final Values doubleValue = Values.of(oneDouble);
    private final Values longValue = Values.of(oneLong);
    private final boolean takesDevices;
    private volatile boolean closed;

    Collectives(Exchange exchange, Domain domain) {
        this.exchange = exchange;
        moves = new Moves(exchange, domain);
        reductions = new Reductions(exchange, domain);
        takesDevices = domain.info().has(Capability.HMEM);
    }

    /** Waits until every rank has called this. */
    public void barrier() {
        run(Kind.BARRIER, Values.NONE, Values.NONE, Reduction.SUM, 0);
    }

    /** Copies the root's data into that of every other rank. */
    public void broadcast(Values data, int root) {
        checkUsable(data, !isRoot(root));
        run(Kind.BROADCAST, data, data, Reduction.SUM, root);
    }

    /** Combines the sources of all ranks into the root's target, which may be its source. Other targets are ignored. */
    public void reduce(Values source, Values target, Reduction reduction, int root) {
        checkReduction(source, reduction);
        if (isRoot(root)) {
            checkTarget(source, target, source.count(), true);
        }
        run(Kind.REDUCE, source, target, reduction, root);
    }

    /** Combines the sources of all ranks into the target of each, which may be its source. */
    public void allreduce(Values source, Values target, Reduction reduction) {
        checkReduction(source, reduction);
        checkTarget(source, target, source.count(), true);
        run(Kind.ALLREDUCE, source, target, reduction, 0);
    }

    /** Combines one number of each rank. */
    public double allreduce(double value, Reduction reduction) {
        oneDouble[0] = value;
        allreduce(doubleValue, doubleValue, reduction);
        return oneDouble[0];
    }

    /** Combines one number of each rank. */
    public long allreduce(long value, Reduction reduction) {
        oneLong[0] = value;
        allreduce(longValue, longValue, reduction);
        return oneLong[0];
    }

    /** Puts the parts of all ranks, in rank order, in the root's whole. Other wholes are ignored. */
    public void gather(Values part, Values whole, int root) {
        checkUsable(part, false);
        if (isRoot(root)) {
            checkUsable(whole, true);
            checkCount(whole, part, part.count() * exchange.size);
        }
        run(Kind.GATHER, part, whole, Reduction.SUM, root);
    }

    /** Cuts the root's whole into the parts of all ranks, in rank order. Other wholes are ignored. */
    public void scatter(Values whole, Values part, int root) {
        checkUsable(part, true);
        if (isRoot(root)) {
            checkUsable(whole, false);
            checkCount(whole, part, part.count() * exchange.size);
        }
        run(Kind.SCATTER, part, whole, Reduction.SUM, root);
    }

    /** Puts the parts of all ranks, in rank order, in the whole of each. A part may lie in its rank's whole. */
    public void allgather(Values part, Values whole) {
        checkUsable(part, false);
        checkUsable(whole, true);
        checkCount(whole, part, part.count() * exchange.size);
        run(Kind.ALLGATHER, part, whole, Reduction.SUM, 0);
    }

    /** Combines the sources of all ranks, and cuts the result into their equal targets, in rank order. */
    public void reduceScatter(Values source, Values target, Reduction reduction) {
        checkReduction(source, reduction);
        checkTarget(source, target, blockOf(source), false);
        run(Kind.REDUCE_SCATTER, source, target, reduction, 0);
    }

    /**
     * Cuts each rank's source into equal blocks, and puts block <i>j</i> of rank <i>i</i> in block <i>i</i> of rank
     * <i>j</i>'s target.
     */
    public void allToAll(Values source, Values target) {
        checkUsable(source, false);
        checkTarget(source, target, blockOf(source) * exchange.size, false);
        run(Kind.ALL_TO_ALL, source, target, Reduction.SUM, 0);
    }

    /** Every rank has given the {@code common} values, with the same count and type. */
    @SuppressWarnings("EnumOrdinal") // all ranks run one release
    private void run(Kind kind, Values common, Values other, Reduction reduction, int root) {
        if (closed) {
            throw new IllegalStateException("the job is closed");
        }
        long call = (long) root << 12 | kind.ordinal() << 8 | common.type().ordinal() << 4 | reduction.ordinal();
        exchange.begin(call * 0xC2B2AE3D27D4EB4FL + common.count());
        try {
            switch (kind) {
                case BARRIER -> moves.barrier();
                case BROADCAST -> moves.broadcast(common, root);
                case REDUCE -> reductions.reduce(common, other, reduction, root);
                case ALLREDUCE -> reductions.allreduce(common, other, reduction);
                case GATHER -> moves.gather(common, other, root);
                case SCATTER -> moves.scatter(other, common, root);
                case ALLGATHER -> moves.allgather(common, other);
                case REDUCE_SCATTER -> reductions.reduceScatter(common, other, reduction);
                case ALL_TO_ALL -> moves.allToAll(common, other);
            }
        } catch (RuntimeException e) {
            throw exchange.abort(e);
        }
    }

    private boolean isRoot(int root) {
        if (root < 0 || root >= exchange.size) {
            throw new IllegalArgumentException("a job of " + exchange.size + " has no rank " + root);
        }
        return root == exchange.rank;
    }

    private long blockOf(Values source) {
        if (source.count() % exchange.size != 0) {
            throw new IllegalArgumentException(source + " cannot be cut into " + exchange.size + " equal blocks");
        }
        return source.count() / exchange.size;
    }

    private void checkUsable(Values values, boolean isWritten) {
        Memory memory = values.memory();
        if (!memory.isAlive() || (memory.isDevice() && !takesDevices)) {
            throw new IllegalStateException(
                    memory.isAlive() ? "the job's provider has no HMEM" : "the memory has been closed");
        }
        if (isWritten && memory.isReadOnly()) {
            throw new IllegalArgumentException("the target is read-only");
        }
    }

    private void checkReduction(Values source, Reduction reduction) {
        checkUsable(source, false);
        boolean floats = source.type() == Datatype.FLOAT || source.type() == Datatype.DOUBLE;
        if (floats
                && (reduction == Reduction.BITWISE_AND
                        || reduction == Reduction.BITWISE_OR
                        || reduction == Reduction.BITWISE_XOR)) {
            throw new IllegalArgumentException(reduction + " needs integers, not " + source.type());
        }
    }

    private void checkTarget(Values source, Values target, long count, boolean mayBeSource) {
        checkUsable(target, true);
        checkCount(target, source, count);
        if (source.overlaps(target) && !(mayBeSource && source.startsWith(target))) {
            throw new IllegalArgumentException("the source and the target overlap");
        }
    }

    private static void checkCount(Values values, Values like, long count) {
        if (values.count() != count || values.type() != like.type()) {
            throw new IllegalArgumentException(count + " " + like.type() + " values are needed, not " + values);
        }
    }

    String dump() {
        return exchange.dump();
    }

    void close() {
        closed = true;
    }
}
