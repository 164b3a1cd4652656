package io.jfabric.runtime;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * A {@link Values} that is divided into one part for each rank, for collectives such as {@code gatherv} whose parts
 * differ in length. It holds MPI's counts and displacements. The arrays are not copied, so you may change the counts
 * between calls.
 */
public final class Parts {
    /** A placeholder that the other ranks pass for an argument that only the root uses. */
    public static final Parts NONE = of(Values.NONE, new int[0]);

    private final Values whole;
    private final int[] counts;
    private final int @Nullable [] offsets;

    private Parts(Values whole, int[] counts, int @Nullable [] offsets) {
        this.whole = requireNonNull(whole);
        this.counts = requireNonNull(counts);
        this.offsets = offsets;
    }

    /**
     * Divides {@code whole} into consecutive parts, starting at its first element. Rank <i>i</i>'s part has
     * {@code counts[i]} elements.
     */
    public static Parts of(Values whole, int[] counts) {
        return new Parts(whole, counts, null);
    }

    /**
     * Divides {@code whole} into parts at given offsets (MPI's displacements). Rank <i>i</i>'s part has
     * {@code counts[i]} elements, and starts at element {@code offsets[i]}. Parts that receive data must not overlap.
     */
    public static Parts of(Values whole, int[] counts, int[] offsets) {
        return new Parts(whole, counts, requireNonNull(offsets));
    }

    /** Returns the values in which the parts lie. */
    public Values whole() {
        return whole;
    }

    /**
     * Stores the index of each part's first element in {@code firsts}, and its number of elements in {@code lengths}.
     *
     * @throws IllegalArgumentException if the number of parts is not {@code ranks}, or a part lies outside the whole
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
