package io.jfabric.fabtests.measure;

/** One side of a test. Both sides call {@link #run} with the same figures, and it leaves nothing pending. */
interface Workload {
    /** Runs some iterations, and returns the number of transfers that they count as. */
    long run(long size, long iterations);

    /** Runs the iterations with which libfabric's program of this test begins each size. */
    default void warmUpWithLibfabric(long size, long iterations) {
        run(size, iterations);
    }
}
