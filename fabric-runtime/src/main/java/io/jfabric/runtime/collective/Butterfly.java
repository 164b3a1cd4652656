package io.jfabric.runtime.collective;

/**
 * An allreduce in which a rank exchanges with those that are 1, 2, 4 and so on away, and so combines in the order of the
 * ranks. While the values are long, two partners each combine a half, and swap the results on the way back (Rabenseifner's
 * algorithm). Once they are short, both combine all (recursive doubling).
 */
final class Butterfly {
    /** The least that is worth the extra step of being halved, if further steps then move fewer bytes. */
    private static final long HALVED = 32 << 10;

    private final Steps steps;

    /** The largest power of two within the team. So many ranks take part, and the first of them each stand for two. */
    private int core;

    private int self;

    Butterfly(Steps steps) {
        this.steps = steps;
    }

    void allreduce(Span source, Span target) {
        if (steps.size == 1) {
            steps.copy(source, target);
            return;
        }
        core = Integer.highestOneBit(steps.size);
        boolean isPaired = steps.rank < 2 * (steps.size - core);
        self = isPaired ? steps.rank / 2 : steps.rank - (steps.size - core);
        long total = source.byteSize();
        long most = 2 * steps.segment;
        long segment = total <= most ? total : steps.wholeRecords(Math.ceilDiv(total, Math.ceilDiv(total, most)));
        long start = 0;
        do {
            long length = Math.min(segment, total - start);
            if (isPaired) {
                pairUp(source, target, start, length);
            } else {
                exchange(source, target, start, length, 1);
            }
            start += length;
        } while (start < total);
    }

    private void pairUp(Span source, Span target, long start, long length) {
        int partner = steps.rank ^ 1;
        if (partner < steps.rank) {
            steps.send(partner, source, start, length);
            steps.finish();
            steps.receive(partner, target, start, length);
        } else {
            combineWith(partner, source, target, start, length);
            exchange(target, target, start, length, 1);
            steps.send(partner, target, start, length);
        }
        steps.finish();
    }

    /** Takes the steps from a distance on, for a range of the values that this rank has combined so far. */
    private void exchange(Span sum, Span target, long start, long length, int distance) {
        boolean isLast = 2 * distance >= core; // where halving saves only the combining
        if (length < (isLast ? steps.segment / 2 : HALVED) || steps.wholeRecords(length / 2) == length) {
            for (Span from = sum; distance < core; distance *= 2, from = target) {
                steps.send(partnerAt(distance), from, start, length);
                combineWith(partnerAt(distance), from, target, start, length);
            }
        } else if (distance < core) {
            halve(sum, target, start, length, distance);
        }
    }

    private void halve(Span sum, Span target, long start, long length, int distance) {
        int partner = partnerAt(distance);
        long lower = steps.wholeRecords(length / 2);
        boolean keepsLower = steps.rank < partner;
        long kept = keepsLower ? lower : length - lower;
        long keptAt = keepsLower ? start : start + lower;
        long givenAt = keepsLower ? start + lower : start;
        steps.send(partner, sum, givenAt, length - kept);
        combineWith(partner, sum, target, keptAt, kept);
        exchange(target, target, keptAt, kept, 2 * distance);
        steps.send(partner, target, keptAt, kept);
        steps.receive(partner, target, givenAt, length - kept);
        steps.finish();
    }

    private int partnerAt(int distance) {
        int other = self ^ distance;
        return other + Math.min(other, steps.size - core);
    }

    private void combineWith(int partner, Span sum, Span target, long start, long length) {
        steps.combine(sum, start, steps.fetch(partner, length), steps.rank < partner, target, start, length);
    }
}
