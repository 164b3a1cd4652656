package io.jfabric.runtime.launch;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** The time for which a rank waits for the others. */
public final class Deadline {
    /** The most absent ranks that a message names, and so the most that need be found. */
    static final int MAX_NAMED = 8;

    private final Duration length;
    private final long start = System.nanoTime();

    /** Starts the clock. */
    public Deadline(Duration length) {
        this.length = length;
    }

    /** Returns the milliseconds that are left, or 0. */
    int millisLeft() {
        long passed = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
        return Math.clamp(TimeUnit.MILLISECONDS.convert(length) - passed, 0, Integer.MAX_VALUE);
    }

    /** Tells whether the time is up, and throws if the thread has been interrupted. */
    boolean hasPassed() {
        if (Thread.currentThread().isInterrupted()) {
            throw new FabricException(Errno.ECANCELED, "the thread was interrupted while it joined its job");
        }
        return millisLeft() == 0;
    }

    /** Returns the failure that names the first of the ranks that have not come. */
    FabricException missed(int size, IntPredicate isAbsent) {
        List<String> absent = IntStream.range(0, size)
                .filter(isAbsent)
                .limit(MAX_NAMED)
                .mapToObj(Integer::toString)
                .toList();
        String who = absent.isEmpty()
                ? "not all of the " + size + " ranks joined"
                : (absent.size() == 1 ? "rank " : "ranks ") + String.join(", ", absent)
                        + (absent.size() == MAX_NAMED ? " and perhaps more" : "") + " of " + size + " did not join";
        return new FabricException(
                Errno.ETIMEDOUT,
                who + " within " + length.toMillis() / 1000.0 + " s; see that each starts, or raise FI_JOB_TIMEOUT");
    }
}
