package io.jfabric.runtime.collective;

import static java.util.Objects.requireNonNull;

import io.jfabric.Datatype;
import io.jfabric.Memory;
import io.jfabric.runtime.Parts;
import io.jfabric.runtime.Reducer;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Values;
import io.jfabric.runtime.collective.Tags.Kind;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** The collectives of one communicator. Each method checks its arguments, and only then writes its algorithm as some steps. */
final class CollectiveCalls {
    private static final int CALLS_PER_SWEEP = 1024;

    private final Messenger messenger;
    private final Team team;
    private final @Nullable Hierarchy hierarchy;
    private final int context;
    private final boolean synchronizes;
    private final int size;
    private final Deque<Steps> started = new ArrayDeque<>();
    private int sequence;

    CollectiveCalls(
            Messenger messenger,
            Team team,
            @Nullable Hierarchy hierarchy,
            int context,
            int firstSequence,
            boolean synchronizes) {
        sequence = firstSequence;
        this.messenger = messenger;
        this.team = team;
        this.hierarchy = hierarchy;
        this.context = context;
        this.synchronizes = synchronizes;
        size = team.members.length;
    }

    void barrier(Steps steps) {
        begin(steps, Kind.BARRIER, Datatype.INT8, Reduction.SUM, 0, 0);
        try {
            if (hierarchy == null) {
                steps.moves.barrier();
            } else {
                hierarchy.barrier(steps);
                steps.finish();
            }
        } catch (RuntimeException | Error e) {
            messenger.abort(e);
            throw e;
        }
    }

    void broadcast(Steps steps, Values data, int root) {
        messenger.checkUsable(data, !isRoot(root));
        run(steps, Kind.BROADCAST, data, data, Reduction.SUM, root, data.count());
    }

    void reduce(Steps steps, Values source, Values target, Reducer reducer, int root) {
        checkReduction(source, reducer);
        if (isRoot(root)) {
            checkTarget(source, target, source.count(), true);
        }
        run(steps, Kind.REDUCE, source, isRoot(root) ? target : Values.NONE, reducer, root, source.count());
    }

    void allreduce(Steps steps, Values source, Values target, Reducer reducer) {
        reduceAtEach(steps, Kind.ALLREDUCE, source, target, reducer);
    }

    void scan(Steps steps, Values source, Values target, Reducer reducer) {
        reduceAtEach(steps, Kind.SCAN, source, target, reducer);
    }

    void exclusiveScan(Steps steps, Values source, Values target, Reducer reducer) {
        reduceAtEach(steps, Kind.EXCLUSIVE_SCAN, source, target, reducer);
    }

    private void reduceAtEach(Steps steps, Kind kind, Values source, Values target, Reducer reducer) {
        checkReduction(source, reducer);
        checkTarget(source, target, source.count(), true);
        run(steps, kind, source, target, reducer, 0, source.count());
    }

    void reduceScatter(Steps steps, Values source, Values target, Reducer reducer) {
        checkReduction(source, reducer);
        checkTarget(source, target, blockOf(source), false);
        run(steps, Kind.REDUCE_SCATTER, source, target, reducer, 0, source.count());
    }

    void reduceScatterv(Steps steps, Parts source, Values target, Reducer reducer) {
        checkReduction(source.whole(), reducer);
        messenger.checkUsable(target, true);
        checkPart(target, source, steps.sourceCuts, false);
        run(
                steps,
                Kind.REDUCE_SCATTERV,
                source.whole(),
                target,
                reducer,
                0,
                source.whole().count());
    }

    void gather(Steps steps, Values part, Values whole, int root) {
        messenger.checkUsable(part, false);
        if (isRoot(root)) {
            checkWhole(whole, part, true);
        }
        run(steps, Kind.GATHER, part, isRoot(root) ? whole : Values.NONE, Reduction.SUM, root, part.count());
    }

    void gatherv(Steps steps, Values part, Parts whole, int root) {
        messenger.checkUsable(part, false);
        if (isRoot(root)) {
            checkPart(part, whole, steps.targetCuts, true);
        }
        run(steps, Kind.GATHERV, part, isRoot(root) ? whole.whole() : Values.NONE, Reduction.SUM, root, 0);
    }

    void scatter(Steps steps, Values whole, Values part, int root) {
        messenger.checkUsable(part, true);
        if (isRoot(root)) {
            checkWhole(whole, part, false);
        }
        run(steps, Kind.SCATTER, isRoot(root) ? whole : Values.NONE, part, Reduction.SUM, root, part.count());
    }

    void scatterv(Steps steps, Parts whole, Values part, int root) {
        messenger.checkUsable(part, true);
        if (isRoot(root)) {
            checkPart(part, whole, steps.sourceCuts, false);
        }
        run(steps, Kind.SCATTERV, isRoot(root) ? whole.whole() : Values.NONE, part, Reduction.SUM, root, 0);
    }

    void allgather(Steps steps, Values part, Values whole) {
        messenger.checkUsable(part, false);
        checkWhole(whole, part, true);
        run(steps, Kind.ALLGATHER, part, whole, Reduction.SUM, 0, part.count());
    }

    void allgatherv(Steps steps, Values part, Parts whole) {
        messenger.checkUsable(part, false);
        checkPart(part, whole, steps.targetCuts, true);
        run(steps, Kind.ALLGATHERV, part, whole.whole(), Reduction.SUM, 0, 0);
    }

    void allToAll(Steps steps, Values source, Values target) {
        messenger.checkUsable(source, false);
        checkTarget(source, target, blockOf(source) * size, !synchronizes);
        run(steps, Kind.ALL_TO_ALL, source, target, Reduction.SUM, 0, source.count());
    }

    void allToAllv(Steps steps, Parts source, Parts target) {
        messenger.checkUsable(source.whole(), false);
        messenger.checkUsable(target.whole(), true);
        steps.sourceCuts.locate(source, size);
        steps.targetCuts.locate(target, size);
        if (source.whole().type() != target.whole().type()
                || steps.sourceCuts.lengths[team.rank] != steps.targetCuts.lengths[team.rank]) {
            throw new IllegalArgumentException(
                    "the source and the target differ in their type, or in the count of this rank's own part");
        }
        run(steps, Kind.ALL_TO_ALLV, source.whole(), target.whole(), Reduction.SUM, 0, 0);
    }

    /** Every rank has given the same count, or 0 where counts may differ. */
    private void begin(Steps steps, Kind kind, Datatype type, Reducer reducer, int root, long count) {
        messenger.checkUsable();
        if (!started.isEmpty()) {
            makeRoom();
        }
        steps.begin(
                Tags.ofCollective(context, sequence, kind, type, reducer, root, count), sequence, type, reducer, count);
        steps.synchronizes = synchronizes;
        steps.within(team);
        if (++sequence % CALLS_PER_SWEEP == 0) {
            messenger.readInquiries(); // which a rank that never waits would otherwise store for ever
        }
    }

    /** Takes note of a non-blocking collective. */
    void started(Steps steps) {
        started.add(steps);
    }

    /** Two collectives that are under way must differ in the part of their sequence that a tag has. */
    private void makeRoom() {
        while (!started.isEmpty()
                && (started.element().isOver() || sequence - started.element().sequence >= Tags.SEQUENCES)) {
            started.remove().awaitEnd();
        }
    }

    private void run(Steps steps, Kind kind, Values source, Values target, Reducer reducer, int root, long count) {
        begin(
                steps,
                kind,
                (kind == Kind.SCATTER || kind == Kind.SCATTERV ? target : source).type(),
                reducer,
                root,
                count);
        try {
            boolean overwrites = (kind == Kind.ALL_TO_ALL || kind == Kind.ALL_TO_ALLV) && source.overlaps(target);
            Span to = spanOf(target, steps.target, steps.packedTarget, false);
            Span from = kind == Kind.BROADCAST ? to : spanOf(source, steps.source, steps.packedSource, overwrites);
            if (reducer instanceof Reduction) {
                choose(steps, kind, from, to, root);
            } else {
                chooseInOrder(steps, kind, from, to, root);
            }
            steps.finish();
            if (!target.isContiguous() && !(kind == Kind.BROADCAST && root == team.rank)) {
                steps.unpack(target, to.memory());
            }
        } catch (RuntimeException | Error e) {
            messenger.abort(e);
            throw e;
        }
    }

    /** A target with gaps is packed as well, since a collective may read it or fill only parts of it. */
    private static Span spanOf(Values values, Span span, Scratch scratch, boolean copies) {
        if (values.isContiguous() && !copies) {
            return span.set(values.memory(), values.byteOffset(), values.count(), values.type());
        }
        Memory packed = scratch.atLeast(values.byteSize());
        values.pack(packed, 0);
        return span.set(packed, 0, values.count(), values.type());
    }

    private void choose(Steps steps, Kind kind, Span from, Span to, int root) {
        boolean isRoot = root == team.rank;
        switch (kind) {
            case BARRIER -> throw new AssertionError(kind);
            case BROADCAST -> {
                if (hierarchy == null) {
                    steps.moves.broadcast(to, root);
                } else {
                    hierarchy.broadcast(steps, to, root);
                }
            }
            case REDUCE -> {
                if (hierarchy == null) {
                    steps.reductions.reduce(from, to, root);
                } else {
                    hierarchy.reduce(steps, from, to, root);
                }
            }
            case ALLREDUCE -> {
                if (hierarchy == null) {
                    steps.reductions.allreduce(from, to);
                } else {
                    hierarchy.allreduce(steps, from, to);
                }
            }
            case ALLGATHER -> {
                if (hierarchy == null || !hierarchy.tryAllgather(steps, from, to)) {
                    steps.moves.allgather(from, to);
                }
            }
            case REDUCE_SCATTER -> steps.reductions.reduceScatter(from, to);
            case GATHER -> steps.moves.gather(from, to, root);
            case SCATTER -> steps.moves.scatter(from, to, root);
            case ALL_TO_ALL -> steps.moves.allToAll(from, to);
            case GATHERV -> steps.unevenMoves.gather(from, steps.targetCuts.in(to, isRoot ? size : 0), root);
            case SCATTERV -> steps.unevenMoves.scatter(steps.sourceCuts.in(from, isRoot ? size : 0), to, root);
            case ALL_TO_ALLV ->
                steps.unevenMoves.allToAll(steps.sourceCuts.in(from, size), steps.targetCuts.in(to, size));
            case ALLGATHERV -> {
                Cuts whole = steps.targetCuts.in(to, size);
                steps.copy(from.memory(), from.byteOffset(), whole.memory, whole.starts[team.rank], from.byteSize());
                steps.unevenMoves.circulate(whole);
            }
            case SCAN, EXCLUSIVE_SCAN, REDUCE_SCATTERV -> chooseInOrder(steps, kind, from, to, root);
        }
    }

    private void chooseInOrder(Steps steps, Kind kind, Span from, Span to, int root) {
        switch (kind) {
            case SCAN, EXCLUSIVE_SCAN -> steps.orderedReductions.scan(from, to, kind == Kind.EXCLUSIVE_SCAN);
            case REDUCE -> steps.orderedReductions.reduce(from, to, root);
            case ALLREDUCE -> {
                steps.orderedReductions.reduce(from, to, 0);
                choose(steps, Kind.BROADCAST, to, to, 0);
            }
            default -> {
                Span all = steps.partial.set(steps.orderedReductions.reduceToFirst(from), 0, from.count(), from.type());
                choose(steps, kind == Kind.REDUCE_SCATTER ? Kind.SCATTER : Kind.SCATTERV, all, to, 0);
            }
        }
    }

    private boolean isRoot(int root) {
        if (root < 0 || root >= size) {
            throw new IllegalArgumentException(
                    "a " + (synchronizes ? "job" : "communicator") + " of " + size + " has no rank " + root);
        }
        return root == team.rank;
    }

    private long blockOf(Values source) {
        if (source.count() % size != 0) {
            throw new IllegalArgumentException(source + " cannot be cut into " + size + " equal blocks");
        }
        return source.count() / size;
    }

    private void checkReduction(Values source, Reducer reducer) {
        messenger.checkUsable(source, false);
        boolean floats = source.type() == Datatype.FLOAT || source.type() == Datatype.DOUBLE;
        if (floats
                && (reducer == Reduction.BITWISE_AND
                        || reducer == Reduction.BITWISE_OR
                        || reducer == Reduction.BITWISE_XOR)) {
            throw new IllegalArgumentException(reducer + " needs integers, not " + source.type());
        }
        if (requireNonNull(reducer) instanceof Reducer.Custom custom && !custom.accepts(source)) {
            throw new IllegalArgumentException(reducer + " cannot combine " + source);
        }
    }

    private void checkTarget(Values source, Values target, long count, boolean mayBeSource) {
        messenger.checkUsable(target, true);
        checkCount(target, source, count);
        if (source.overlaps(target) && !(mayBeSource && source.startsWith(target))) {
            throw new IllegalArgumentException("the source and the target overlap");
        }
    }

    private void checkWhole(Values whole, Values part, boolean isWritten) {
        messenger.checkUsable(whole, isWritten);
        checkCount(whole, part, part.count() * size);
    }

    private void checkPart(Values own, Parts parts, Cuts cuts, boolean isWritten) {
        messenger.checkUsable(parts.whole(), isWritten);
        cuts.locate(parts, size);
        checkCount(own, parts.whole(), cuts.lengths[team.rank]);
    }

    private static void checkCount(Values values, Values like, long count) {
        if (values.count() != count || values.type() != like.type()) {
            throw new IllegalArgumentException(count + " " + like.type() + " values are needed, not " + values);
        }
    }
}
