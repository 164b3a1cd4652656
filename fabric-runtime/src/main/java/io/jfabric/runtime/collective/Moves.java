package io.jfabric.runtime.collective;

import io.jfabric.Memory;

/** The collectives that only move bytes. */
final class Moves {
    /** The partners that a rank deals with at once, where it has all to deal with. */
    static final int WINDOW = 16;

    /** The largest block for which an all-to-all gains by passing blocks on. */
    private static final long FORWARDED_BLOCK = 256;

    private final Steps steps;
    private final Tree tree;
    private final Blocks cut = new Blocks();

    Moves(Steps steps) {
        this.steps = steps;
        tree = new Tree(steps);
    }

    /** By dissemination: after each step, a rank has heard of twice as many. */
    void barrier() {
        for (int distance = 1; distance < steps.size; distance *= 2) {
            steps.send(steps.after(distance), Memory.NONE, 0, 0);
            steps.receive(steps.after(-distance), Memory.NONE, 0, 0);
            steps.finish();
        }
    }

    /** Down the tree; or scattered down it, and then round the ring. */
    void broadcast(Span data, int root) {
        Memory memory = data.memory();
        long offset = data.byteOffset();
        tree.plant(root);
        if (steps.size <= 2 || !Blocks.isLarge(data.byteSize(), steps.size)) {
            tree.broadcast(memory, offset, data.byteSize());
            return;
        }
        Blocks blocks = cut.of(data.byteSize(), 1, steps.size);
        long start = blocks.start(tree.self);
        tree.receiveFromAbove(memory, offset + start, blocks.start(tree.self + tree.span) - start);
        for (int distance = tree.farthestChild(); distance > 0; distance /= 2) {
            int child = tree.self + distance;
            start = blocks.start(child);
            steps.send(
                    steps.after(distance),
                    memory,
                    offset + start,
                    blocks.start(child + tree.spanOfChild(distance)) - start);
        }
        steps.finish();
        circulate(data, blocks, root);
    }

    /** Passes each rank's block round the ring, which is cut before the rank that has them all. */
    private void circulate(Span data, Blocks blocks, int complete) {
        for (int step = 0, block = tree.self; step < steps.size - 1; step++) {
            if (steps.after(1) != complete) {
                steps.send(
                        steps.after(1), data.memory(), data.byteOffset() + blocks.start(block), blocks.length(block));
            }
            block = Math.floorMod(block - 1, steps.size);
            if (steps.rank != complete) {
                steps.receive(
                        steps.after(-1), data.memory(), data.byteOffset() + blocks.start(block), blocks.length(block));
            }
            steps.finish();
        }
    }

    /** Up the tree; or straight to the root. */
    void gather(Span part, Span whole, int root) {
        long block = part.byteSize();
        tree.plant(root);
        if (!Blocks.isLarge(block * steps.size, steps.size)) {
            Memory held = steps.first.atLeast(block * tree.span);
            steps.copy(part.memory(), part.byteOffset(), held, 0, block);
            for (int distance = 1; distance < tree.span; distance *= 2) {
                steps.receive(steps.after(distance), held, distance * block, tree.spanOfChild(distance) * block);
            }
            steps.finish();
            tree.sendUp(held, 0, tree.span * block);
            if (tree.isRoot()) {
                putInRankOrder(held, whole, block);
            }
        } else {
            steps.unevenMoves.gather(part, steps.targetCuts.evenly(whole, steps.size), root);
        }
    }

    /** Down the tree; or straight from the root. */
    void scatter(Span whole, Span part, int root) {
        long block = part.byteSize();
        tree.plant(root);
        if (!Blocks.isLarge(block * steps.size, steps.size)) {
            Memory held = steps.first.atLeast(block * tree.span);
            if (tree.isRoot()) {
                takeInRingOrder(whole, held, block);
            }
            tree.receiveFromAbove(held, 0, tree.span * block);
            for (int distance = tree.farthestChild(); distance > 0; distance /= 2) {
                steps.send(steps.after(distance), held, distance * block, tree.spanOfChild(distance) * block);
            }
            steps.copy(held, 0, part.memory(), part.byteOffset(), block);
        } else {
            steps.unevenMoves.scatter(steps.sourceCuts.evenly(whole, steps.size), part, root);
        }
        steps.finish();
    }

    /** By Bruck's doubling; or round the ring. */
    void allgather(Span part, Span whole) {
        long block = part.byteSize();
        if (Blocks.isLarge(block * steps.size, steps.size)) {
            steps.unevenMoves.allgather(part, steps.targetCuts.evenly(whole, steps.size));
            return;
        }
        Memory held = steps.first.atLeast(block * steps.size);
        steps.copy(part.memory(), part.byteOffset(), held, 0, block);
        for (int distance = 1; distance < steps.size; distance *= 2) {
            long count = Math.min(distance, steps.size - distance) * block;
            steps.send(steps.after(-distance), held, 0, count);
            steps.receive(steps.after(distance), held, distance * block, count);
            steps.finish();
        }
        putInRankOrder(held, whole, block);
    }

    /** By Bruck's forwarding; or straight to each partner. */
    void allToAll(Span source, Span target) {
        long block = source.byteSize() / steps.size;
        if (block <= FORWARDED_BLOCK && steps.size > 3) {
            forward(source, target, block);
        } else {
            steps.unevenMoves.allToAll(
                    steps.sourceCuts.evenly(source, steps.size), steps.targetCuts.evenly(target, steps.size));
        }
    }

    /** A block travels by the powers of two in the distance that it has to go, which is its place throughout. */
    private void forward(Span source, Span target, long block) {
        Memory held = steps.first.atLeast(block * steps.size);
        Memory parcels = steps.second.atLeast(block * steps.size);
        takeInRingOrder(source, held, block);
        for (int distance = 1; distance < steps.size; distance *= 2) {
            long length = 0;
            for (int place = distance; place < steps.size; place = (place + 1) | distance, length += block) {
                steps.copy(held, place * block, parcels, length, block);
            }
            steps.send(steps.after(distance), parcels, 0, length);
            steps.receive(steps.after(-distance), parcels, length, length);
            steps.finish();
            for (int place = distance; place < steps.size; place = (place + 1) | distance, length += block) {
                steps.copy(parcels, length, held, place * block, block);
            }
        }
        for (int place = 0; place < steps.size; place++) {
            steps.copy(held, place * block, parcels, steps.after(-place) * block, block);
        }
        steps.copy(parcels, 0, target.memory(), target.byteOffset(), steps.size * block);
    }

    /** Waits after each window of a loop over the other ranks, and after the last of them. */
    static void pace(Steps steps, int step) {
        if (step % WINDOW == 0 || step == steps.size - 1) {
            steps.finish();
        }
    }

    /** Copies blocks so that this rank's comes first. */
    private void takeInRingOrder(Span whole, Memory held, long block) {
        steps.copy(whole.memory(), whole.byteOffset() + steps.rank * block, held, 0, (steps.size - steps.rank) * block);
        steps.copy(whole.memory(), whole.byteOffset(), held, (steps.size - steps.rank) * block, steps.rank * block);
    }

    private void putInRankOrder(Memory held, Span whole, long block) {
        steps.copy(held, 0, whole.memory(), whole.byteOffset() + steps.rank * block, (steps.size - steps.rank) * block);
        steps.copy(held, (steps.size - steps.rank) * block, whole.memory(), whole.byteOffset(), steps.rank * block);
    }
}
