package io.jfabric.fabtests.soak;

import io.jfabric.fabtests.control.TestFailure;
import java.util.HashSet;
import java.util.Set;

/** The numbers from 0 on that have been seen, in any order, none of which may be seen twice. */
final class Tally {
    private final Set<Long> ahead = new HashSet<>();
    private long complete;

    synchronized void add(long number) {
        if (number < complete || !ahead.add(number)) {
            throw new TestFailure("number " + number + " has arrived twice");
        }
        while (ahead.remove(complete)) {
            complete++;
        }
    }

    /** Returns the first number that has not been seen. */
    synchronized long complete() {
        return complete;
    }
}
