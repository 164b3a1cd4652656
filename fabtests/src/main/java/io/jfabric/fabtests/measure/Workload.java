package io.jfabric.fabtests.measure;

/** One side of a test. Both sides call {@link #run} with the same figures, and it leaves nothing pending. */
public interface Workload {
    /** The tests. */
    enum Kind {
        PINGPONG,
        TAGGED_PINGPONG,
        STREAM,
        TAGGED_STREAM;

        boolean isTagged() {
            return this == TAGGED_PINGPONG || this == TAGGED_STREAM;
        }

        boolean isStream() {
            return this == STREAM || this == TAGGED_STREAM;
        }
    }

    /** Runs some iterations, and returns the number of transfers that they count as. */
    long run(long size, long iterations);
}
