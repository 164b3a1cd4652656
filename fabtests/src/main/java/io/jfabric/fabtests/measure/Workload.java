package io.jfabric.fabtests.measure;

/** One side of a test. Both sides call {@link #run} with the same figures, and it leaves nothing pending. */
public interface Workload {
    /** Runs some iterations, and returns the number of transfers that they count as. */
    long run(long size, long iterations);
}
