package io.jfabric.runtime.collective;

/** The collectives that combine the values of all ranks. */
final class Reductions {

    /** The least block for which the many steps of a ring cost less than the butterfly's pairs. */
    private static final long RING_BLOCK = 8 << 10;

    private final Steps steps;
    private final Tree tree;
    private final Cuts blocks = new Cuts();

    Reductions(Steps steps) {
        this.steps = steps;
        tree = new Tree(steps);
    }

    /** Cuts some values into a block for each rank, if they are large. */
    private boolean tryCut(Span values) {
        if (steps.size == 1 || !steps.isLarge(values.byteSize())) {
            return false;
        }
        blocks.evenly(values, steps.size);
        return true;
    }

    /**
     * By the butterfly, unless its pairs would double the bytes. Then it goes round the ring twice, once to combine and once
     * to spread. Each segment is spread as soon as it has been combined, while it is in the cache.
     */
    void allreduce(Span source, Span target) {
        if (Integer.bitCount(steps.size) == 1 || source.byteSize() < RING_BLOCK * steps.size || !tryCut(source)) {
            steps.butterfly.allreduce(source, target);
            return;
        }
        for (long skip = 0; skip < blocks.lengths[0]; skip += steps.segment) {
            reduceOwnSegment(skip, target, blocks.starts[steps.rank] + skip);
            for (int step = 0; step < steps.size - 1; step++) {
                int out = steps.after(-step);
                int in = steps.after(-step - 1);
                steps.send(steps.after(1), target, blocks.starts[out] + skip, segment(out, skip));
                steps.receive(steps.after(-1), target, blocks.starts[in] + skip, segment(in, skip));
                steps.finish();
            }
        }
    }

    /** The same, without the spreading. */
    void reduceScatter(Span source, Span target) {
        if (tryCut(source)) {
            for (long skip = 0; skip < blocks.lengths[0]; skip += steps.segment) {
                reduceOwnSegment(skip, target, skip);
            }
        } else {
            Span all = steps.second.like(source);
            steps.butterfly.allreduce(source, all);
            steps.copy(all, steps.rank * target.byteSize(), target, 0, target.byteSize());
        }
    }

    /** Up the tree; or round the ring, and then straight to the root. */
    void reduce(Span source, Span target, int root) {
        if (tryCut(source)) {
            reduceByRing(target, root);
            return;
        }
        tree.plant(root);
        Span sum = tree.isRoot() ? target : steps.second.like(source);
        steps.copy(source, sum);
        for (int distance = 1; distance < tree.span; distance *= 2) {
            steps.combine(sum, steps.fetch(steps.after(distance), source.byteSize()), sum);
        }
        tree.sendUp(sum);
    }

    private void reduceByRing(Span target, int root) {
        for (long skip = 0; skip < blocks.lengths[0]; skip += steps.segment) {
            if (steps.rank == root) {
                reduceOwnSegment(skip, target, blocks.starts[root] + skip);
                for (int step = 1; step < steps.size; step++) {
                    int from = steps.after(step);
                    steps.receive(from, target, blocks.starts[from] + skip, segment(from, skip));
                    Moves.pace(steps, step);
                }
            } else {
                Span partial = circulateSums(skip);
                addTo(partial, steps.rank, skip);
                steps.send(root, partial, 0, segment(steps.rank, skip));
                steps.finish();
            }
        }
    }

    private void reduceOwnSegment(long skip, Span target, long at) {
        long own = blocks.starts[steps.rank] + skip;
        steps.combine(blocks.whole, own, circulateSums(skip), true, target, at, segment(steps.rank, skip));
    }

    /** Sends one segment of each block round the ring, and returns this rank's with the values of all the others in it. */
    private Span circulateSums(long skip) {
        Span incoming = steps.first.of(segment(0, skip));
        Span spare = steps.second.of(steps.size == 2 ? 0 : segment(0, skip));
        int block = steps.after(-1);
        steps.send(steps.after(1), blocks.whole, blocks.starts[block] + skip, segment(block, skip));
        while (true) {
            block = Math.floorMod(block - 1, steps.size);
            steps.receive(steps.after(-1), incoming, 0, segment(block, skip));
            steps.finish();
            if (block == steps.rank) {
                return incoming;
            }
            Span sum = incoming;
            addTo(sum, block, skip);
            steps.send(steps.after(1), sum, 0, segment(block, skip));
            incoming = spare;
            spare = sum;
        }
    }

    private void addTo(Span sum, int block, long skip) {
        steps.combine(blocks.whole, blocks.starts[block] + skip, sum, true, sum, 0, segment(block, skip));
    }

    /** Blocks differ by one element at most, so {@code skip} is never past the end of any. */
    private long segment(int block, long skip) {
        return Math.min(steps.segment, blocks.lengths[block] - skip);
    }
}
