package io.jfabric.runtime.collective;

import static java.util.Objects.requireNonNull;

import io.jfabric.Datatype;
import io.jfabric.Memory;
import io.jfabric.runtime.Parts;
import io.jfabric.runtime.Reducer;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Values;

/** Refuses the arguments of a collective that cannot be right, before anything is sent. */
record CollectiveChecks(Buffers buffers, Team team) {
    boolean isRoot(int root) {
        team.checkRank(root);
        return root == team.rank;
    }

    /** Returns the count of each of some equal blocks. */
    static long blockOf(Values whole, int blocks) {
        long block = blocks == 0 ? 0 : whole.count() / blocks;
        if (blocks > 0 && block * blocks != whole.count()) {
            throw new IllegalArgumentException(whole + " cannot be cut into " + blocks + " equal blocks");
        }
        return block;
    }

    void checkReduction(Values source, Reducer reducer) {
        buffers.check(source, false);
        boolean isBitwise =
                reducer == Reduction.BITWISE_AND || reducer == Reduction.BITWISE_OR || reducer == Reduction.BITWISE_XOR;
        if (source.type().isFloatingPoint() ? isBitwise : reducer == Reduction.AVERAGE) {
            throw new IllegalArgumentException(reducer + " needs " + (isBitwise ? "integers" : "floating-point values")
                    + ", not " + source.type());
        }
        if (requireNonNull(reducer) instanceof Reducer.Custom custom && !custom.accepts(source)) {
            throw new IllegalArgumentException(reducer + " cannot combine " + source);
        }
    }

    void checkScan(Values source, Values target, Reducer reducer) {
        if (reducer == Reduction.AVERAGE) {
            throw new IllegalArgumentException("a scan cannot take an AVERAGE");
        }
        checkReduction(source, reducer);
        checkTarget(source, target, source.count());
    }

    /** Checks a target that may start where the source does or, if it is one block of that, at this rank's. */
    void checkTarget(Values source, Values target, long count) {
        buffers.check(target, true);
        checkCount(target, source.type(), count);
        if (source.overlaps(target)
                && !source.startsWith(target)
                && (count == source.count() || !isOwnBlock(target, source))) {
            throw new IllegalArgumentException("the source and the target overlap");
        }
    }

    /** Tells whether some values that overlap others are this rank's block of those. */
    boolean isOwnBlock(Values block, Values whole) {
        return addressOf(block) - addressOf(whole) == team.rank * block.byteSize();
    }

    private static long addressOf(Values values) {
        Memory memory = values.memory();
        return values.byteOffset()
                + (memory.isDevice() ? memory.devicePointer() : memory.segment().address());
    }

    void checkWhole(Values whole, Values part, int parts, boolean isWritten) {
        buffers.check(whole, isWritten);
        checkCount(whole, part.type(), part.count() * parts);
    }

    /** Checks some parts, and locates them. */
    Values locate(Parts parts, int count, Cuts cuts, boolean isWritten) {
        buffers.check(parts.whole(), isWritten);
        cuts.locate(parts, count);
        return parts.whole();
    }

    /** Does the same for a part for each rank, of which this one's must be like some values. */
    Values locate(Parts parts, Values own, Cuts cuts, boolean isWritten) {
        Values whole = locate(parts, team.members.length, cuts, isWritten);
        checkCount(own, whole.type(), cuts.lengths[team.rank] / whole.type().byteSize());
        return whole;
    }

    static void checkCount(Values values, Datatype type, long count) {
        if (values.count() != count || values.type() != type) {
            throw new IllegalArgumentException(count + " " + type + " values are needed, not " + values);
        }
    }
}
