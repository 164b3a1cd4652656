package io.jfabric.examples;

import io.jfabric.Datatype;
import io.jfabric.Memory;
import io.jfabric.runtime.Bfloat16;
import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.Job;
import io.jfabric.runtime.PendingRequest;
import io.jfabric.runtime.PersistentRequest;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Data-parallel training of a linear model, by gradient descent. Each rank has samples of its own. As soon as it has computed
 * a bucket of gradients, it starts to average that over all ranks in bfloat16, and computes the next bucket meanwhile.
 */
public final class Training {
    private static final int BUCKETS = 8;
    private static final int BUCKET = 32;
    private static final int WEIGHTS = BUCKETS * BUCKET;
    private static final int SAMPLES = 4 * WEIGHTS;
    private static final int STEPS = 100;
    private static final float RATE = 0.5f;

    private final Communicator world;
    private final float[] truth = gaussians(new SplittableRandom(-1));
    private final float[][] samples = new float[SAMPLES][];
    private final float[] weights = new float[WEIGHTS];
    private final short[] gradients = new short[WEIGHTS];
    private final List<PersistentRequest> averages = new ArrayList<>();

    private Training(Communicator world) {
        this.world = world;
        SplittableRandom random = new SplittableRandom(world.rank());
        Arrays.setAll(samples, _ -> gaussians(random));
        for (int first = 0; first < WEIGHTS; first += BUCKET) {
            Values bucket = Values.of(Memory.wrap(gradients), Datatype.BFLOAT16).slice(first, BUCKET);
            averages.add(PersistentRequest.of(() -> world.startAllreduce(bucket, bucket, Reduction.AVERAGE)));
        }
    }

    private static float[] gaussians(SplittableRandom random) {
        float[] values = new float[WEIGHTS];
        for (int i = 0; i < WEIGHTS; i++) {
            values[i] = (float) random.nextGaussian();
        }
        return values;
    }

    public static void main(String[] arguments) {
        try (Job job = Job.join()) {
            Training training = new Training(job.world());
            for (int step = 0; step < STEPS; step++) {
                training.step();
            }
            training.check();
            if (job.rank() == 0) {
                IO.println("training: " + job.size() + " ranks have learnt the same " + WEIGHTS + " weights");
            }
        }
    }

    private void step() {
        float[] errors = new float[SAMPLES];
        for (int sample = 0; sample < SAMPLES; sample++) {
            for (int i = 0; i < WEIGHTS; i++) {
                errors[sample] += samples[sample][i] * (weights[i] - truth[i]);
            }
        }
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            for (int i = bucket * BUCKET; i < (bucket + 1) * BUCKET; i++) {
                gradients[i] = Bfloat16.fromFloat(gradient(i, errors));
            }
            averages.get(bucket).start();
        }
        PendingRequest.awaitAll(averages);
        for (int i = 0; i < WEIGHTS; i++) {
            weights[i] -= RATE * Bfloat16.toFloat(gradients[i]);
        }
    }

    private float gradient(int weight, float[] errors) {
        float sum = 0;
        for (int sample = 0; sample < SAMPLES; sample++) {
            sum += errors[sample] * samples[sample][weight];
        }
        return sum / SAMPLES;
    }

    private void check() {
        float[] first = weights.clone();
        world.broadcast(Values.of(first), 0);
        double error = IntStream.range(0, WEIGHTS)
                .mapToDouble(i -> Math.abs(weights[i] - truth[i]))
                .max()
                .orElseThrow();
        if (!Arrays.equals(first, weights) || !(error < 1e-3)) {
            throw new IllegalStateException("the weights are not those of rank 0, or are off by " + error);
        }
    }
}
