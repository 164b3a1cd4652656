package io.jfabric.shm.receive;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Chooses between pulling a message and streaming it, by timing both.
 *
 * <p>Neither always wins. A stream copies twice but on two cores, so it is up to three times as fast as a pull, but
 * slower on some processors between cores that share no cache, or when the sender is busy elsewhere. That can change at
 * any moment, so the loser is tried again now and then, for about one part in a hundred of the time.
 */
final class PathChooser {
    private static final int SAMPLES = 5;
    private static final int TIME_PER_TRIAL = 100;

    /** A stream reaches its speed only once the caches of both sides have warmed to it. */
    private static final long STREAM_TRIAL_BYTES = 16 << 20;

    /** Messages from this size up are timed together. */
    private static final int LARGEST_CLASS = 22;

    /**
     * Streaming is slow until the JIT compiler has seen enough of it, which it never would if it only ran as the loser.
     * So its trials get half of the time until the process has streamed this many more bytes.
     */
    private static final AtomicLong TRAINING_BYTES = new AtomicLong(2L << 30);

    private final @Nullable SizeClass[] classes = new SizeClass[LARGEST_CLASS + 1];
    private long lastEnd = System.nanoTime();

    /** The latest costs of one path, in nanoseconds a byte. Their median ignores a cold start or an interruption. */
    private static final class Costs {
        private final double[] samples = new double[SAMPLES];
        private int next;
        private double median;

        void add(double cost) {
            samples[next] = cost;
            next = (next + 1) % SAMPLES;
            for (double candidate : samples) {
                int below = 0;
                int above = 0;
                for (double other : samples) {
                    below += other < candidate ? 1 : 0;
                    above += other > candidate ? 1 : 0;
                }
                if (below <= SAMPLES / 2 && above <= SAMPLES / 2) {
                    median = candidate;
                }
            }
        }
    }

    /** What is known of the messages within one power of two. A path that has not been timed counts as free. */
    private static final class SizeClass {
        final Costs pull = new Costs();
        final Costs stream = new Costs();
        boolean trialStreams;
        int trialLeft;
        boolean streamWon;

        /** How many times longer than a trial the winner runs before the next. */
        int timePerTrial = 1;

        /** The time that has gone to the winner since the last trial. */
        long nanosSinceTrial;

        boolean streamWins() {
            return stream.median < pull.median;
        }

        /** A loser that looks far slower was interrupted, and must not be kept waiting for that. */
        double loserCost() {
            return Math.min(Math.max(pull.median, stream.median), 4 * Math.min(pull.median, stream.median));
        }
    }

    boolean prefersStream(long size) {
        SizeClass known = classOf(size);
        return known.trialLeft > 0 ? known.trialStreams : known.streamWins();
    }

    /** Takes the time of a message. Any part of it that went to earlier messages does not count. */
    void record(boolean streamed, long size, long start, long end) {
        long nanos = Math.max(1, Math.min(end - start, end - lastEnd));
        lastEnd = end;
        SizeClass known = classOf(size);
        (streamed ? known.stream : known.pull).add((double) nanos / size);
        boolean training = TRAINING_BYTES.get() > 0;
        if (training && streamed) {
            TRAINING_BYTES.addAndGet(-size);
        }
        if (known.trialLeft > 0) {
            known.trialLeft -= streamed == known.trialStreams ? 1 : 0;
            return;
        }
        if (known.streamWins() != known.streamWon) { // perhaps only for a moment, so the loser soon gets another chance
            known.streamWon = known.streamWins();
            known.timePerTrial = 1;
        }
        known.nanosSinceTrial += nanos;
        long length = known.streamWon ? SAMPLES : Math.max(2 * SAMPLES, STREAM_TRIAL_BYTES / size);
        double trialNanos = (double) length * size * known.loserCost();
        if (trialNanos > 0
                && known.nanosSinceTrial > (training && !known.streamWon ? 1 : known.timePerTrial) * trialNanos) {
            known.nanosSinceTrial = 0;
            known.timePerTrial = Math.min(2 * known.timePerTrial, TIME_PER_TRIAL);
            known.trialStreams = !known.streamWon;
            known.trialLeft = (int) length;
        }
    }

    private SizeClass classOf(long size) {
        int index = Math.min(LARGEST_CLASS, Long.SIZE - 1 - Long.numberOfLeadingZeros(size));
        SizeClass known = classes[index];
        if (known == null) {
            known = new SizeClass();
            classes[index] = known;
        }
        return known;
    }
}
