package io.jfabric.runtime.collective;

import static java.util.Objects.requireNonNull;

import io.jfabric.Datatype;
import io.jfabric.runtime.Parts;
import io.jfabric.runtime.Reducer;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Values;

/** Refuses the arguments of a collective that cannot be right, before anything is sent. */
record CollectiveChecks(Messenger messenger, int rank, int size) {
    boolean isRoot(int root) {
        if (root < 0 || root >= size) {
            throw new IllegalArgumentException("a communicator of " + size + " has no rank " + root);
        }
        return root == rank;
    }

    long blockOf(Values source) {
        if (source.count() % size != 0) {
            throw new IllegalArgumentException(source + " cannot be cut into " + size + " equal blocks");
        }
        return source.count() / size;
    }

    void checkReduction(Values source, Reducer reducer) {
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

    void checkTarget(Values source, Values target, long count, boolean mayBeSource) {
        messenger.checkUsable(target, true);
        checkCount(target, source, count);
        if (source.overlaps(target) && !(mayBeSource && source.startsWith(target))) {
            throw new IllegalArgumentException("the source and the target overlap");
        }
    }

    void checkWhole(Values whole, Values part, boolean isWritten) {
        messenger.checkUsable(whole, isWritten);
        checkCount(whole, part, part.count() * size);
    }

    void checkPart(Values own, Parts parts, Cuts cuts, boolean isWritten) {
        messenger.checkUsable(parts.whole(), isWritten);
        cuts.locate(parts, size);
        checkCount(own, parts.whole(), cuts.lengths[rank] / parts.whole().type().byteSize());
    }

    private static void checkCount(Values values, Values like, long count) {
        if (values.count() != count || values.type() != like.type()) {
            throw new IllegalArgumentException(count + " " + like.type() + " values are needed, not " + values);
        }
    }

    void checkParts(Parts source, Parts target, Steps steps) {
        messenger.checkUsable(source.whole(), false);
        messenger.checkUsable(target.whole(), true);
        steps.sourceCuts.locate(source, size);
        steps.targetCuts.locate(target, size);
        if (source.whole().type() != target.whole().type()
                || steps.sourceCuts.lengths[rank] != steps.targetCuts.lengths[rank]) {
            throw new IllegalArgumentException(
                    "the source and the target differ in their type, or in the count of this rank's own part");
        }
    }
}
