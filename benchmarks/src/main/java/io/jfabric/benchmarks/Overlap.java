package io.jfabric.benchmarks;

import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.Job;
import io.jfabric.runtime.PendingRequest;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Values;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * How much of an average of 32 MiB of gradients hides behind a training step. Run it under a launcher. A sleep stands for
 * the work that makes each bucket, as on a GPU, and the program times only what it spends in the library.
 */
public final class Overlap {
    private static final int BUCKETS = 16;
    private static final int BUCKET = (32 << 20) / Float.BYTES / BUCKETS;
    private static final Duration WORK = Duration.ofMillis(10);
    private static final int STEPS = 41;

    private Overlap() {}

    public static void main(String[] arguments) throws InterruptedException {
        try (Job job = Job.join()) {
            Values gradients = Values.of(new float[BUCKETS * BUCKET]);
            double[] blocking = new double[STEPS];
            double[] started = new double[STEPS];
            for (int step = 0; step < STEPS; step++) {
                blocking[step] = millisOfStep(job.world(), gradients, true);
                started[step] = millisOfStep(job.world(), gradients, false);
            }
            Arrays.sort(blocking);
            Arrays.sort(started);
            if (job.rank() == 0) {
                IO.println(String.format(
                        Locale.ROOT,
                        "%s: %.2f ms in blocking calls, %.2f ms in starts and waits",
                        job,
                        blocking[STEPS / 2],
                        started[STEPS / 2]));
            }
        }
    }

    private static double millisOfStep(Communicator world, Values gradients, boolean blocks)
            throws InterruptedException {
        List<PendingRequest> requests = new ArrayList<>();
        long spent = 0;
        for (long bucket = 0; bucket < BUCKETS; bucket++) {
            Values values = gradients.slice(bucket * BUCKET, BUCKET);
            Thread.sleep(WORK);
            long start = System.nanoTime();
            if (blocks) {
                world.allreduce(values, Reduction.AVERAGE);
            } else {
                requests.add(world.startAllreduce(values, values, Reduction.AVERAGE));
            }
            spent += System.nanoTime() - start;
        }
        long start = System.nanoTime();
        PendingRequest.awaitAll(requests);
        return world.allreduce((spent + System.nanoTime() - start) / 1e6, Reduction.MAX);
    }
}
