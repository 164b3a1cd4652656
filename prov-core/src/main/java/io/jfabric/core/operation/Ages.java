package io.jfabric.core.operation;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Tells how old a numbered thing is, so that the data path need not read a clock. It is told now and then which number
 * comes next, and keeps fewer of those samples the older they are: about a hundred for a day.
 */
public final class Ages {
    /** A sample is dropped if that makes no age wrong by more than one part in so many. */
    private static final int PRECISION = 9;

    private record Sample(long nanoTime, long next) {}

    private final List<Sample> samples = new ArrayList<>();

    /** Makes one without samples. */
    public Ages() {}

    /** Takes word that all numbers below one had been given out by some time. */
    public synchronized void sample(long nanoTime, long next) {
        if (samples.isEmpty() || samples.getLast().next != next) {
            samples.add(new Sample(nanoTime, next));
            for (int i = samples.size() - 2; i > 0; i--) {
                long later = samples.get(i + 1).nanoTime;
                if ((later - samples.get(i - 1).nanoTime) * PRECISION < nanoTime - later) {
                    samples.remove(i);
                }
            }
        }
    }

    /** Returns the seconds for which a number has been given out at least. */
    public synchronized long secondsOf(long number, long nanoTime) {
        return samples.stream()
                .filter(sample -> sample.next > number)
                .findFirst()
                .map(sample -> TimeUnit.NANOSECONDS.toSeconds(nanoTime - sample.nanoTime))
                .orElse(0L);
    }

    synchronized int size() {
        return samples.size();
    }
}
