package io.jfabric.runtime.collective;

import io.jfabric.Domain;
import io.jfabric.Memory;
import io.jfabric.hmem.Hmem;
import io.jfabric.runtime.Values;

/** The collectives that only move bytes. */
public final class Moves {
    /** The partners that a rank deals with at once, where it has all to deal with. */
    static final int WINDOW = 16;

    /** The largest block for which an all-to-all gains by passing blocks on. */
    private static final long FORWARDED_BLOCK = 256;

    private final Exchange exchange;
    private final Tree tree;
    private final Scratch first;
    private final Scratch second;
    private final int rank;
    private final int size;

    /** Makes the algorithms, whose scratch space comes from a domain. */
    public Moves(Exchange exchange, Domain domain) {
        this.exchange = exchange;
        tree = new Tree(exchange);
        first = new Scratch(domain);
        second = new Scratch(domain);
        rank = exchange.rank;
        size = exchange.size;
    }

    /** By dissemination: after each step, a rank has heard of twice as many. */
    public void barrier() {
        for (int distance = 1; distance < size; distance *= 2) {
            exchange.send(exchange.after(distance), Memory.NONE, 0, 0);
            exchange.receive(exchange.after(-distance), Memory.NONE, 0, 0);
            exchange.finish();
        }
    }

    /** Down the tree; or scattered down it, and then round the ring. */
    public void broadcast(Values data, int root) {
        Memory memory = data.memory();
        long offset = data.byteOffset();
        tree.plant(root);
        tree.confirm();
        if (size <= 2 || !Blocks.isLarge(data.byteSize(), size)) {
            tree.broadcast(memory, offset, data.byteSize());
            return;
        }
        Blocks blocks = new Blocks(data.byteSize(), 1, size);
        long start = blocks.start(tree.self);
        tree.receiveFromAbove(memory, offset + start, blocks.start(tree.self + tree.span) - start);
        for (int distance = tree.farthestChild(); distance > 0; distance /= 2) {
            int child = tree.self + distance;
            start = blocks.start(child);
            exchange.send(
                    exchange.after(distance),
                    memory,
                    offset + start,
                    blocks.start(child + tree.spanOfChild(distance)) - start);
        }
        exchange.finish();
        circulate(exchange, data, blocks, tree.self, root);
    }

    /** Passes each rank's block round the ring, which is cut before the rank that has them all, if one has. */
    static void circulate(Exchange exchange, Values data, Blocks blocks, int own, int complete) {
        for (int step = 0, block = own; step < exchange.size - 1; step++) {
            if (exchange.after(1) != complete) {
                exchange.send(
                        exchange.after(1),
                        data.memory(),
                        data.byteOffset() + blocks.start(block),
                        blocks.length(block));
            }
            block = Math.floorMod(block - 1, exchange.size);
            if (exchange.rank != complete) {
                exchange.receive(
                        exchange.after(-1),
                        data.memory(),
                        data.byteOffset() + blocks.start(block),
                        blocks.length(block));
            }
            exchange.finish();
        }
    }

    /** Up the tree; or straight to the root. */
    public void gather(Values part, Values whole, int root) {
        long block = part.byteSize();
        tree.plant(root);
        if (!Blocks.isLarge(block * size, size)) {
            Memory held = first.atLeast(block * tree.span);
            Hmem.copy(part.memory(), part.byteOffset(), held, 0, block);
            for (int distance = 1; distance < tree.span; distance *= 2) {
                exchange.receive(exchange.after(distance), held, distance * block, tree.spanOfChild(distance) * block);
            }
            exchange.finish();
            tree.sendUp(held, 0, tree.span * block);
            if (tree.isRoot()) {
                putInRankOrder(held, whole, block);
            }
        } else if (tree.isRoot()) {
            Hmem.copy(part.memory(), part.byteOffset(), whole.memory(), whole.byteOffset() + rank * block, block);
            for (int step = 1; step < size; step++) {
                exchange.receive(
                        exchange.after(step), whole.memory(), whole.byteOffset() + exchange.after(step) * block, block);
                pace(exchange, step);
            }
        } else {
            exchange.send(root, part.memory(), part.byteOffset(), block);
        }
        tree.release();
    }

    /** Down the tree; or straight from the root. */
    public void scatter(Values whole, Values part, int root) {
        long block = part.byteSize();
        tree.plant(root);
        tree.confirm();
        if (!Blocks.isLarge(block * size, size)) {
            Memory held = first.atLeast(block * tree.span);
            if (tree.isRoot()) {
                takeInRingOrder(whole, held, block);
            }
            tree.receiveFromAbove(held, 0, tree.span * block);
            for (int distance = tree.farthestChild(); distance > 0; distance /= 2) {
                exchange.send(exchange.after(distance), held, distance * block, tree.spanOfChild(distance) * block);
            }
            Hmem.copy(held, 0, part.memory(), part.byteOffset(), block);
        } else if (tree.isRoot()) {
            for (int step = 1; step < size; step++) {
                exchange.send(
                        exchange.after(step), whole.memory(), whole.byteOffset() + exchange.after(step) * block, block);
                pace(exchange, step);
            }
            Hmem.copy(whole.memory(), whole.byteOffset() + rank * block, part.memory(), part.byteOffset(), block);
        } else {
            exchange.receive(root, part.memory(), part.byteOffset(), block);
        }
        exchange.finish();
    }

    /** By Bruck's doubling; or round the ring. */
    public void allgather(Values part, Values whole) {
        long block = part.byteSize();
        if (Blocks.isLarge(block * size, size)) {
            Hmem.copy(part.memory(), part.byteOffset(), whole.memory(), whole.byteOffset() + rank * block, block);
            circulate(exchange, whole, new Blocks(block * size, 1, size), rank, -1);
            return;
        }
        Memory held = first.atLeast(block * size);
        Hmem.copy(part.memory(), part.byteOffset(), held, 0, block);
        for (int distance = 1; distance < size; distance *= 2) {
            long count = Math.min(distance, size - distance) * block;
            exchange.send(exchange.after(-distance), held, 0, count);
            exchange.receive(exchange.after(distance), held, distance * block, count);
            exchange.finish();
        }
        putInRankOrder(held, whole, block);
    }

    /** By Bruck's forwarding; or straight to each partner. */
    public void allToAll(Values source, Values target) {
        long block = source.byteSize() / size;
        if (block <= FORWARDED_BLOCK && size > 3) {
            forward(source, target, block);
            return;
        }
        Hmem.copy(
                source.memory(),
                source.byteOffset() + rank * block,
                target.memory(),
                target.byteOffset() + rank * block,
                block);
        for (int step = 1; step < size; step++) {
            int to = exchange.after(step);
            int from = exchange.after(-step);
            exchange.send(to, source.memory(), source.byteOffset() + to * block, block);
            exchange.receive(from, target.memory(), target.byteOffset() + from * block, block);
            pace(exchange, step);
        }
    }

    /** A block travels by the powers of two in the distance that it has to go, which is its place throughout. */
    private void forward(Values source, Values target, long block) {
        Memory held = first.atLeast(block * size);
        Memory parcels = second.atLeast(block * size);
        takeInRingOrder(source, held, block);
        for (int distance = 1; distance < size; distance *= 2) {
            long length = 0;
            for (int place = distance; place < size; place = (place + 1) | distance, length += block) {
                Hmem.copy(held, place * block, parcels, length, block);
            }
            exchange.send(exchange.after(distance), parcels, 0, length);
            exchange.receive(exchange.after(-distance), parcels, length, length);
            exchange.finish();
            for (int place = distance; place < size; place = (place + 1) | distance, length += block) {
                Hmem.copy(parcels, length, held, place * block, block);
            }
        }
        for (int place = 0; place < size; place++) {
            Hmem.copy(held, place * block, parcels, exchange.after(-place) * block, block);
        }
        Hmem.copy(parcels, 0, target.memory(), target.byteOffset(), size * block);
    }

    /** Waits after each window of a loop over the other ranks, and after the last of them. */
    static void pace(Exchange exchange, int step) {
        if (step % WINDOW == 0 || step == exchange.size - 1) {
            exchange.finish();
        }
    }

    /** Copies blocks so that this rank's comes first. */
    private void takeInRingOrder(Values whole, Memory held, long block) {
        Hmem.copy(whole.memory(), whole.byteOffset() + rank * block, held, 0, (size - rank) * block);
        Hmem.copy(whole.memory(), whole.byteOffset(), held, (size - rank) * block, rank * block);
    }

    private void putInRankOrder(Memory held, Values whole, long block) {
        Hmem.copy(held, 0, whole.memory(), whole.byteOffset() + rank * block, (size - rank) * block);
        Hmem.copy(held, (size - rank) * block, whole.memory(), whole.byteOffset(), rank * block);
    }
}
