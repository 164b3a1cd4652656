package io.jfabric.fabtests.soak;

import static java.util.Objects.requireNonNull;

import io.jfabric.fabtests.control.TestFailure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** What a sender has been told of its numbered messages, to be held against what has arrived. */
final class Account {
    /** An error for completed sends comes within this time of their post. */
    private final long lateMillis;

    /** An error that stands for sends which had completed: the number of posts before it, and its time. */
    private record Cover(int posts, long millis) {}

    private final BitSet failed = new BitSet();
    private final List<Cover> covers = new ArrayList<>();

    /** The first number that was posted in each second. */
    private final NavigableMap<Integer, Long> postedAt = new TreeMap<>();

    private int posts;

    Account(Duration late) {
        lateMillis = late.toMillis();
    }

    int posts() {
        return posts;
    }

    void posted(long millis) {
        if (postedAt.isEmpty() || millis - postedAt.lastEntry().getValue() >= 1000) {
            postedAt.put(posts, millis);
        }
        posts++;
    }

    void failed(int number) {
        failed.set(number);
    }

    void covered(long millis) {
        covers.add(new Cover(posts, millis));
    }

    /** Throws unless each run of missing messages has an error of its own that came soon after it, and returns a summary. */
    String check(BitSet arrived) {
        int holes = 0;
        int next = 0;
        int coveredUpTo = 0;
        for (int number = arrived.nextClearBit(0); number < posts; number = arrived.nextClearBit(number + 1)) {
            if (failed.get(number) || number < coveredUpTo) {
                continue;
            }
            while (next < covers.size() && covers.get(next).posts() <= number) {
                next++;
            }
            if (next == covers.size()
                    || covers.get(next).millis()
                                    - requireNonNull(postedAt.floorEntry(number))
                                            .getValue()
                            > lateMillis) {
                throw new TestFailure("message " + number + " has been lost in silence");
            }
            coveredUpTo = covers.get(next).posts();
            holes++;
        }
        return posts + " sent, " + arrived.cardinality() + " arrived, " + failed.cardinality() + " failed, and " + holes
                + " runs of completed sends lost, under " + covers.size() + " errors that cover them";
    }
}
