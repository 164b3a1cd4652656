package io.jfabric.runtime.collective;

import io.jfabric.Domain;
import io.jfabric.Memory;
import io.jfabric.hmem.Hmem;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Values;

/** The collectives that combine the values of all ranks. */
public final class Reductions {
    /** The most of a block that goes round the ring at once. It bounds the scratch space, which stays in the cache. */
    private static final long SEGMENT = 512 << 10;

    private final Exchange exchange;
    private final Combiner combiner = new Combiner();
    private final Tree tree;
    private final Scratch first;
    private final Scratch second;
    private final int rank;
    private final int size;

    /** Makes the algorithms, whose scratch space comes from a domain. */
    public Reductions(Exchange exchange, Domain domain) {
        this.exchange = exchange;
        tree = new Tree(exchange);
        first = new Scratch(domain);
        second = new Scratch(domain);
        rank = exchange.rank;
        size = exchange.size;
    }

    private boolean isLarge(Values values) {
        return size > 1 && Blocks.isLarge(values.byteSize(), size);
    }

    private Blocks blocksOf(Values values) {
        return new Blocks(values.count(), values.type().byteSize(), size);
    }

    /** By recursive doubling; or round the ring twice, once to combine and once to spread. */
    public void allreduce(Values source, Values target, Reduction reduction) {
        combiner.choose(source.type(), reduction);
        if (isLarge(source)) {
            Blocks blocks = blocksOf(source);
            reduceOwnBlock(source, blocks, target.memory(), target.byteOffset() + blocks.start(rank));
            Moves.circulate(exchange, target, blocks, rank, -1);
        } else {
            reduceByDoubling(source, target.memory(), target.byteOffset());
        }
    }

    /** The same, without the spreading. */
    public void reduceScatter(Values source, Values target, Reduction reduction) {
        combiner.choose(source.type(), reduction);
        if (isLarge(source) || size == 1) {
            reduceOwnBlock(source, blocksOf(source), target.memory(), target.byteOffset());
        } else {
            Memory all = second.atLeast(source.byteSize());
            reduceByDoubling(source, all, 0);
            Hmem.copy(all, rank * target.byteSize(), target.memory(), target.byteOffset(), target.byteSize());
        }
    }

    /** Up the tree; or round the ring, and then straight to the root. */
    public void reduce(Values source, Values target, Reduction reduction, int root) {
        combiner.choose(source.type(), reduction);
        tree.plant(root);
        if (isLarge(source)) {
            reduceByRing(source, target, root);
        } else {
            reduceByTree(source, target);
        }
        tree.release();
    }

    private void reduceByTree(Values source, Values target) {
        long length = source.byteSize();
        Memory sum = tree.isRoot() ? target.memory() : second.atLeast(length);
        long at = tree.isRoot() ? target.byteOffset() : 0;
        Hmem.copy(source.memory(), source.byteOffset(), sum, at, length);
        for (int distance = 1; distance < tree.span; distance *= 2) {
            combiner.combine(sum, at, receive(exchange.after(distance), length), sum, at, length);
        }
        tree.sendUp(sum, at, length);
    }

    private void reduceByRing(Values source, Values target, int root) {
        Blocks blocks = blocksOf(source);
        for (long skip = 0; skip < blocks.length(0); skip += SEGMENT) {
            long length = segment(blocks, rank, skip);
            Memory partial = circulateSums(source, blocks, skip);
            long own = source.byteOffset() + blocks.start(rank) + skip;
            if (rank == root) {
                combiner.combine(
                        source.memory(),
                        own,
                        partial,
                        target.memory(),
                        target.byteOffset() + blocks.start(rank) + skip,
                        length);
                for (int step = 1; step < size; step++) {
                    int from = exchange.after(step);
                    exchange.receive(
                            from,
                            target.memory(),
                            target.byteOffset() + blocks.start(from) + skip,
                            segment(blocks, from, skip));
                    Moves.pace(exchange, step);
                }
            } else {
                combiner.combine(source.memory(), own, partial, partial, 0, length);
                exchange.send(root, partial, 0, length);
                exchange.finish();
            }
        }
    }

    /**
     * The ranks beyond the largest power of two leave their values with one below it, and get the result from there.
     */
    private void reduceByDoubling(Values source, Memory target, long at) {
        int core = Integer.highestOneBit(size);
        long length = source.byteSize();
        Memory sum = source.memory();
        long sumAt = source.byteOffset();
        if (size == 1) {
            Hmem.copy(sum, sumAt, target, at, length);
        } else if (rank >= core) {
            exchange.send(rank - core, sum, sumAt, length);
            exchange.finish();
            exchange.receive(rank - core, target, at, length);
        } else if (rank + core < size) {
            combiner.combine(sum, sumAt, receive(rank + core, length), target, at, length);
            sum = target;
            sumAt = at;
        }
        for (int distance = 1; distance < core && rank < core; distance *= 2) {
            exchange.send(rank ^ distance, sum, sumAt, length);
            combiner.combine(sum, sumAt, receive(rank ^ distance, length), target, at, length);
            sum = target;
            sumAt = at;
        }
        if (rank + core < size) {
            exchange.send(rank + core, target, at, length);
        }
        exchange.finish();
    }

    private Memory receive(int from, long length) {
        Memory theirs = first.atLeast(length);
        exchange.receive(from, theirs, 0, length);
        exchange.finish();
        return theirs;
    }

    private void reduceOwnBlock(Values source, Blocks blocks, Memory target, long at) {
        long own = source.byteOffset() + blocks.start(rank);
        if (size == 1) {
            Hmem.copy(source.memory(), own, target, at, source.byteSize());
            return;
        }
        for (long skip = 0; skip < blocks.length(0); skip += SEGMENT) {
            combiner.combine(
                    source.memory(),
                    own + skip,
                    circulateSums(source, blocks, skip),
                    target,
                    at + skip,
                    segment(blocks, rank, skip));
        }
    }

    /**
     * Sends one segment of each block round the ring, and returns this rank's with the values of all the others in it.
     */
    private Memory circulateSums(Values source, Blocks blocks, long skip) {
        Memory incoming = first.atLeast(segment(blocks, 0, skip));
        Memory spare = size == 2 ? Memory.NONE : second.atLeast(segment(blocks, 0, skip));
        int block = exchange.after(-1);
        exchange.send(
                exchange.after(1),
                source.memory(),
                source.byteOffset() + blocks.start(block) + skip,
                segment(blocks, block, skip));
        while (true) {
            block = Math.floorMod(block - 1, size);
            long length = segment(blocks, block, skip);
            exchange.receive(exchange.after(-1), incoming, 0, length);
            exchange.finish();
            if (block == rank) {
                return incoming;
            }
            Memory sum = incoming;
            combiner.combine(source.memory(), source.byteOffset() + blocks.start(block) + skip, sum, sum, 0, length);
            exchange.send(exchange.after(1), sum, 0, length);
            incoming = spare;
            spare = sum;
        }
    }

    /** Blocks differ by one element at most, so {@code skip} is never past the end of any. */
    private static long segment(Blocks blocks, int block, long skip) {
        return Math.min(SEGMENT, blocks.length(block) - skip);
    }
}
