package io.jfabric.fabtests.trace;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Finds out for which rank each wait really was. While the awaited rank is itself waiting, the time goes to the rank that
 * it waits for, and so on. Otherwise a collective would spread the blame for one late rank over all that pass its data on.
 */
final class Blame {
    /** A stretch of time, in nanoseconds, in which a rank has waited for another; or for an unknown one, if negative. */
    record Wait(long start, long end, int rank) {}

    /** A part of a wait, and the number of ranks that it has been passed through. */
    private record Share(Wait part, int steps) {}

    private final Map<Integer, NavigableMap<Long, Wait>> waits = new HashMap<>();
    private final Map<Integer, Long> waited = new HashMap<>();
    private final Map<Integer, Long> caused = new HashMap<>();

    /** Looks at the waits from some time on. */
    Blame(Map<Integer, List<Wait>> byRank, long start) {
        byRank.forEach((rank, all) -> waits.put(rank, withoutOverlaps(all, start)));
        waits.forEach((rank, all) -> all.values().forEach(wait -> charge(rank, wait)));
    }

    /** Of the threads of a rank that wait at once, the first counts. */
    private static NavigableMap<Long, Wait> withoutOverlaps(List<Wait> all, long start) {
        List<Wait> sorted = new ArrayList<>(all);
        sorted.sort(Comparator.comparingLong(Wait::start));
        NavigableMap<Long, Wait> byEnd = new TreeMap<>();
        long covered = start;
        for (Wait wait : sorted) {
            if (wait.end > covered) {
                byEnd.put(wait.end, new Wait(Math.max(wait.start, covered), wait.end, wait.rank));
                covered = wait.end;
            }
        }
        return byEnd;
    }

    /** Time in which ranks wait for each other is that of their messages, or of a deadlock. It goes to nobody. */
    private void charge(int waiter, Wait whole) {
        waited.merge(waiter, whole.end - whole.start, Long::sum);
        Deque<Share> shares = new ArrayDeque<>(List.of(new Share(whole, 0)));
        for (Share share; (share = shares.poll()) != null; ) {
            Wait part = share.part;
            if (part.rank < 0 || part.rank == waiter || share.steps > waits.size()) {
                continue;
            }
            long own = part.end - part.start;
            for (Wait theirs : waits.getOrDefault(part.rank, new TreeMap<>())
                    .tailMap(part.start, false)
                    .values()) {
                if (theirs.start >= part.end) {
                    break;
                }
                Wait both = new Wait(Math.max(part.start, theirs.start), Math.min(part.end, theirs.end), theirs.rank);
                own -= both.end - both.start;
                shares.add(new Share(both, share.steps + 1));
            }
            caused.merge(part.rank, own, Long::sum);
        }
    }

    /** Returns the nanoseconds for which a rank has waited. */
    long waitedBy(int rank) {
        return waited.getOrDefault(rank, 0L);
    }

    /** Returns the nanoseconds for which the others together have waited for each rank. */
    Map<Integer, Long> caused() {
        return caused;
    }
}
