package io.jfabric.shm.receive;

import io.jfabric.shm.layout.Records;

/**
 * Decides whether a receiver that has read all chunks waits for the next, or pulls from the other end of the message.
 *
 * <p>A stream copies twice but on two cores. That is some three times as fast as a pull between cores that share a
 * cache, and as many times slower between others. Chunks say how long the sender took to write them, so a stream
 * that has become slow is left at once. One that has become fast is found by a short trial now and then. A receiver waits
 * only for a sender that is the faster, and only while its chunks keep coming.
 */
final class PathChooser {
    /** Paces are in nanoseconds a byte. No pull has been seen to be as fast as this. */
    private static final double BEST_PULL = 0.05;

    /** The pace of the stream follows about this many of the latest samples. */
    private static final int STREAM_SAMPLES = 8;

    /** A trial streams so many bytes, after so many have been pulled. That costs about 3% where it fails. */
    private static final long TRIAL_BYTES = 512 << 10;

    private static final long BYTES_BETWEEN_TRIALS = 16 << 20;

    /** The copies of a stream overlap only in part, so it must seem this much faster than a pull to be faster. */
    private static final double MARGIN = 1.25;

    /** That of pulls improves over about this many bytes. */
    private static final double FALL_BYTES = 512 << 10;

    /** It worsens only over this many, since a pull is slow whenever its code has been out of use. */
    private static final double RISE_BYTES = 8 << 20;

    /** Over this many streamed bytes it drifts to the best, so that a figure which is too bad cannot stay. */
    private static final double DRIFT_BYTES = 1 << 30;

    /** A shorter copy tells more of its fixed cost than of the pace. */
    private static final int SHORTEST_TIMED = 8 << 10;

    /** The time that a fast sender is given beyond that of two chunks, which is about the fixed cost of a pull. */
    private static final long PATIENCE_NANOS = 2_000;

    /** The first pull when a fast sender is late. Each further one is as long as all before it. */
    private static final long FIRST_PULL = 128 << 10;

    private double streamPace = BEST_PULL;
    private double pullPace = 2 * BEST_PULL;

    /** Whether the sender has been heard since the last look at the clock. */
    private boolean heard;

    private long heardAt;
    private long trialLeft;
    private long pulledSinceTrial;
    private long pulledSinceHeard;

    /** Takes word that the sender is at work on this link. */
    void heard() {
        heard = true;
        pulledSinceHeard = 0;
    }

    /** Takes word that the sender has been asked for chunks. One that was late the last time is not waited for again. */
    void asked() {
        heard |= pulledSinceHeard == 0;
    }

    /** Takes a chunk, with the longer of the times of its two copies, or 0 if it was not timed. */
    void streamed(int byteCount, long nanos) {
        heard();
        pullPace = blend(pullPace, BEST_PULL, byteCount / DRIFT_BYTES);
        if (nanos > 0 && byteCount >= SHORTEST_TIMED) {
            double sample = (double) nanos / byteCount;
            // The first chunks of a trial are slow in any case.
            streamPace = trialLeft > 0 ? Math.min(streamPace, sample) : blend(streamPace, sample, 1.0 / STREAM_SAMPLES);
        }
        trialLeft -= byteCount;
    }

    void pulled(long byteCount, long nanos) {
        pulledSinceHeard += byteCount;
        double sample = (double) nanos / byteCount;
        boolean chosen = prefersPull(); // one that helps a late sender out is rare, and so its code is cold
        if (byteCount >= SHORTEST_TIMED && (chosen || sample < pullPace)) {
            pullPace = blend(pullPace, sample, byteCount / (sample < pullPace ? FALL_BYTES : RISE_BYTES));
        }
        trialLeft -= byteCount;
        pulledSinceTrial += chosen ? byteCount : 0;
        if (pulledSinceTrial >= BYTES_BETWEEN_TRIALS) {
            pulledSinceTrial = 0;
            trialLeft = TRIAL_BYTES;
        }
    }

    /** A sample that is far too slow was interrupted, or met new pages. */
    private static double blend(double pace, double sample, double weight) {
        return pace + (Math.clamp(sample, BEST_PULL / 16, 4 * pace) - pace) * Math.min(weight, 0.5);
    }

    boolean prefersPull() {
        return trialLeft <= 0 && MARGIN * streamPace >= pullPace;
    }

    /** Returns how many of the missing bytes of a streaming message to pull now, or 0 to wait. */
    long bytesToPull(long gap, long now) {
        if (prefersPull()) {
            return gap;
        }
        if (heard) {
            heard = false;
            heardAt = now;
        }
        boolean late = now - heardAt > PATIENCE_NANOS + 2 * streamPace * Math.min(gap, Records.LONGEST_CHUNK);
        return late || pulledSinceHeard > 0 ? Math.min(gap, Math.max(FIRST_PULL, pulledSinceHeard)) : 0;
    }
}
