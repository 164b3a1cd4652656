package io.jfabric.runtime.collective;

import io.jfabric.Memory;

/** The collectives that combine the values of all ranks. */
final class Reductions {
    /** The most of a block that goes round the ring at once. It bounds the scratch space, which stays in the cache. */
    private static final long SEGMENT = 256 << 10;

    private final Steps steps;
    private final Tree tree;
    private final Blocks cut = new Blocks();

    Reductions(Steps steps) {
        this.steps = steps;
        tree = new Tree(steps);
    }

    private boolean isLarge(Span values) {
        return steps.size > 1 && Blocks.isLarge(values.byteSize(), steps.size);
    }

    private Blocks blocksOf(Span values) {
        return cut.of(values.count(), values.type().byteSize(), steps.size);
    }

    /** By recursive doubling; or round the ring twice, once to combine and once to spread. */
    void allreduce(Span source, Span target) {
        if (isLarge(source)) {
            allreduceByRing(source, target);
        } else {
            reduceByDoubling(source, target.memory(), target.byteOffset());
        }
    }

    /** Each segment is spread as soon as it has been combined, while it is in the cache. */
    private void allreduceByRing(Span source, Span target) {
        Blocks blocks = blocksOf(source);
        for (long skip = 0; skip < blocks.length(0); skip += SEGMENT) {
            long own = blocks.start(steps.rank) + skip;
            steps.combine(
                    source.memory(),
                    source.byteOffset() + own,
                    circulateSums(source, blocks, skip),
                    target.memory(),
                    target.byteOffset() + own,
                    segment(blocks, steps.rank, skip));
            for (int step = 0; step < steps.size - 1; step++) {
                int out = steps.after(-step);
                int in = steps.after(-step - 1);
                steps.send(
                        steps.after(1),
                        target.memory(),
                        target.byteOffset() + blocks.start(out) + skip,
                        segment(blocks, out, skip));
                steps.receive(
                        steps.after(-1),
                        target.memory(),
                        target.byteOffset() + blocks.start(in) + skip,
                        segment(blocks, in, skip));
                steps.finish();
            }
        }
    }

    /** The same, without the spreading. */
    void reduceScatter(Span source, Span target) {
        if (isLarge(source) || steps.size == 1) {
            reduceOwnBlock(source, blocksOf(source), target.memory(), target.byteOffset());
        } else {
            Memory all = steps.second.atLeast(source.byteSize());
            reduceByDoubling(source, all, 0);
            steps.copy(all, steps.rank * target.byteSize(), target.memory(), target.byteOffset(), target.byteSize());
        }
    }

    /** Up the tree; or round the ring, and then straight to the root. */
    void reduce(Span source, Span target, int root) {
        tree.plant(root);
        if (isLarge(source)) {
            reduceByRing(source, target, root);
        } else {
            reduceByTree(source, target);
        }
    }

    private void reduceByTree(Span source, Span target) {
        long length = source.byteSize();
        Memory sum = tree.isRoot() ? target.memory() : steps.second.atLeast(length);
        long at = tree.isRoot() ? target.byteOffset() : 0;
        steps.copy(source.memory(), source.byteOffset(), sum, at, length);
        for (int distance = 1; distance < tree.span; distance *= 2) {
            steps.combine(sum, at, receive(steps.after(distance), length), sum, at, length);
        }
        tree.sendUp(sum, at, length);
    }

    private void reduceByRing(Span source, Span target, int root) {
        Blocks blocks = blocksOf(source);
        for (long skip = 0; skip < blocks.length(0); skip += SEGMENT) {
            long length = segment(blocks, steps.rank, skip);
            Memory partial = circulateSums(source, blocks, skip);
            long own = source.byteOffset() + blocks.start(steps.rank) + skip;
            if (steps.rank == root) {
                steps.combine(
                        source.memory(),
                        own,
                        partial,
                        target.memory(),
                        target.byteOffset() + blocks.start(steps.rank) + skip,
                        length);
                for (int step = 1; step < steps.size; step++) {
                    int from = steps.after(step);
                    steps.receive(
                            from,
                            target.memory(),
                            target.byteOffset() + blocks.start(from) + skip,
                            segment(blocks, from, skip));
                    Moves.pace(steps, step);
                }
            } else {
                steps.combine(source.memory(), own, partial, partial, 0, length);
                steps.send(root, partial, 0, length);
                steps.finish();
            }
        }
    }

    /**
     * The ranks beyond the largest power of two leave their values with one below it, and get the result from there.
     */
    private void reduceByDoubling(Span source, Memory target, long at) {
        int core = Integer.highestOneBit(steps.size);
        long length = source.byteSize();
        Memory sum = source.memory();
        long sumAt = source.byteOffset();
        if (steps.size == 1) {
            steps.copy(sum, sumAt, target, at, length);
        } else if (steps.rank >= core) {
            steps.send(steps.rank - core, sum, sumAt, length);
            steps.finish();
            steps.receive(steps.rank - core, target, at, length);
        } else if (steps.rank + core < steps.size) {
            steps.combine(sum, sumAt, receive(steps.rank + core, length), target, at, length);
            sum = target;
            sumAt = at;
        }
        for (int distance = 1; distance < core && steps.rank < core; distance *= 2) {
            steps.send(steps.rank ^ distance, sum, sumAt, length);
            steps.combine(sum, sumAt, receive(steps.rank ^ distance, length), target, at, length);
            sum = target;
            sumAt = at;
        }
        if (steps.rank + core < steps.size) {
            steps.send(steps.rank + core, target, at, length);
        }
        steps.finish();
    }

    private Memory receive(int from, long length) {
        Memory theirs = steps.first.atLeast(length);
        steps.receive(from, theirs, 0, length);
        steps.finish();
        return theirs;
    }

    private void reduceOwnBlock(Span source, Blocks blocks, Memory target, long at) {
        long own = source.byteOffset() + blocks.start(steps.rank);
        if (steps.size == 1) {
            steps.copy(source.memory(), own, target, at, source.byteSize());
            return;
        }
        for (long skip = 0; skip < blocks.length(0); skip += SEGMENT) {
            steps.combine(
                    source.memory(),
                    own + skip,
                    circulateSums(source, blocks, skip),
                    target,
                    at + skip,
                    segment(blocks, steps.rank, skip));
        }
    }

    /**
     * Sends one segment of each block round the ring, and returns this rank's with the values of all the others in it.
     */
    private Memory circulateSums(Span source, Blocks blocks, long skip) {
        Memory incoming = steps.first.atLeast(segment(blocks, 0, skip));
        Memory spare = steps.size == 2 ? Memory.NONE : steps.second.atLeast(segment(blocks, 0, skip));
        int block = steps.after(-1);
        steps.send(
                steps.after(1),
                source.memory(),
                source.byteOffset() + blocks.start(block) + skip,
                segment(blocks, block, skip));
        while (true) {
            block = Math.floorMod(block - 1, steps.size);
            long length = segment(blocks, block, skip);
            steps.receive(steps.after(-1), incoming, 0, length);
            steps.finish();
            if (block == steps.rank) {
                return incoming;
            }
            Memory sum = incoming;
            steps.combine(source.memory(), source.byteOffset() + blocks.start(block) + skip, sum, sum, 0, length);
            steps.send(steps.after(1), sum, 0, length);
            incoming = spare;
            spare = sum;
        }
    }

    /** Blocks differ by one element at most, so {@code skip} is never past the end of any. */
    private static long segment(Blocks blocks, int block, long skip) {
        return Math.min(SEGMENT, blocks.length(block) - skip);
    }
}
