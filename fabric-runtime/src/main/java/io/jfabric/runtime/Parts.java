package io.jfabric.runtime;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Values that are cut into one part for each rank, for the collectives whose parts differ in length. It is a view of its arrays and
 * no copy, so the counts may change between calls.
 */
public final class Parts {
    /** No parts, for an argument that only the root uses. */
    public static final Parts NONE = of(Values.NONE, new int[0]);

    private final Values whole;
    private final int[] counts;
    private final int @Nullable [] offsets;

    private Parts(Values whole, int[] counts, int @Nullable [] offsets) {
        this.whole = requireNonNull(whole);
        this.counts = requireNonNull(counts);
        this.offsets = offsets;
    }

    /** Views parts that follow each other in rank order, from the first element on. */
    public static Parts of(Values whole, int[] counts) {
        return new Parts(whole, counts, null);
    }

    /** Views parts that start at some elements (MPI's displacements). Parts that are to be filled must not overlap. */
    public static Parts of(Values whole, int[] counts, int[] offsets) {
        return new Parts(whole, counts, requireNonNull(offsets));
    }

    /** Returns the values in which the parts lie. */
    public Values whole() {
        return whole;
    }

    /**
     * Writes the index of each part's first element, and its number of elements, to two arrays.
     *
     * @throws IllegalArgumentException if there are not so many parts, or one lies outside the whole
     */
    public void locate(int ranks, long[] firsts, long[] lengths) {
        if (counts.length != ranks || (offsets != null && offsets.length != ranks)) {
            throw new IllegalArgumentException(
                    "the parts need one count, and any offset, for each of " + ranks + " ranks");
        }
        long next = 0;
        for (int rank = 0; rank < ranks; rank++) {
            firsts[rank] = offsets == null ? next : offsets[rank];
            lengths[rank] = counts[rank];
            next = firsts[rank] + lengths[rank];
            if (firsts[rank] < 0 || lengths[rank] < 0 || next > whole.count()) {
                throw new IllegalArgumentException("part " + rank + " has " + lengths[rank] + " elements from "
                        + firsts[rank] + " on, which " + whole + " do not");
            }
        }
    }
}
