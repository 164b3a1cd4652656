package io.jfabric.examples.npb;

import java.util.stream.IntStream;

/** Some rows, shared among the ranks as evenly as can be. */
record Bands(int rows, int ranks) {
    int start(int rank) {
        return (int) ((long) rows * rank / ranks);
    }

    int length(int rank) {
        return start(rank + 1) - start(rank);
    }

    /** Returns the number of elements of each rank, if a row has so many. */
    int[] counts(int perRow) {
        return IntStream.range(0, ranks).map(rank -> length(rank) * perRow).toArray();
    }
}
