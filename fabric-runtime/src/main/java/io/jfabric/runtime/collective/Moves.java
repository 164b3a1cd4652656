package io.jfabric.runtime.collective;

/** The collectives that only move bytes. */
final class Moves {
    /** The partners that a rank deals with at once, where it has all to deal with. */
    private static final int WINDOW = 16;

    /** The largest block for which an all-to-all gains by passing blocks on. */
    private static final long FORWARDED_BLOCK = 256;

    private final Steps steps;
    private final Tree tree;

    Moves(Steps steps) {
        this.steps = steps;
        tree = new Tree(steps);
    }

    /** By dissemination: after each step, a rank has heard of twice as many. */
    void barrier() {
        for (int distance = 1; distance < steps.size; distance *= 2) {
            steps.send(steps.after(distance), Span.NONE);
            steps.receive(steps.after(-distance), Span.NONE);
            steps.finish();
        }
    }

    /** Down the tree; or scattered down it, and then round the ring. */
    void broadcast(Span data, int root) {
        tree.plant(root);
        if (steps.size <= 2 || !steps.isLarge(data.byteSize())) {
            tree.broadcast(data);
            return;
        }
        Cuts blocks = steps.targetCuts.evenly(data, steps.size);
        long start = blocks.starts[tree.self];
        tree.receiveFromAbove(data, start, blocks.end(tree.self + tree.span - 1) - start);
        for (int distance = tree.farthestChild(); distance > 0; distance /= 2) {
            int child = tree.self + distance;
            start = blocks.starts[child];
            steps.send(steps.after(distance), data, start, blocks.end(child + tree.spanOfChild(distance) - 1) - start);
        }
        steps.finish();
        steps.unevenMoves.circulate(blocks, tree.self, root);
    }

    /** Up the tree; or straight to the root. */
    void gather(Span part, Span whole, int root) {
        long block = part.byteSize();
        if (steps.isLarge(block * steps.size)) {
            steps.unevenMoves.gather(part, steps.targetCuts.evenly(whole, steps.rank == root ? steps.size : 0), root);
            return;
        }
        tree.plant(root);
        Span held = steps.first.of(block * tree.span);
        steps.copy(part, held);
        for (int distance = 1; distance < tree.span; distance *= 2) {
            steps.receive(steps.after(distance), held, distance * block, tree.spanOfChild(distance) * block);
        }
        steps.finish();
        tree.sendUp(held);
        if (tree.isRoot()) {
            rotate(held, whole, steps.rank * block);
        }
    }

    /** Down the tree; or straight from the root. */
    void scatter(Span whole, Span part, int root) {
        long block = part.byteSize();
        if (steps.isLarge(block * steps.size)) {
            steps.unevenMoves.scatter(steps.sourceCuts.evenly(whole, steps.rank == root ? steps.size : 0), part, root);
            return;
        }
        tree.plant(root);
        Span held = steps.first.of(block * tree.span);
        if (tree.isRoot()) {
            rotate(whole, held, (steps.size - steps.rank) * block);
        }
        tree.receiveFromAbove(held, 0, held.byteSize());
        for (int distance = tree.farthestChild(); distance > 0; distance /= 2) {
            steps.send(steps.after(distance), held, distance * block, tree.spanOfChild(distance) * block);
        }
        steps.copy(held, 0, part, 0, block);
    }

    /** By recursive doubling, if the ranks are a power of two. Otherwise by Bruck's doubling, or round the ring. */
    void allgather(Span part, Span whole) {
        long block = part.byteSize();
        if (steps.size > 1 && Integer.bitCount(steps.size) == 1) {
            doubleUp(part, whole, block);
            return;
        }
        if (steps.isLarge(block * steps.size)) {
            steps.unevenMoves.allgather(part, steps.targetCuts.evenly(whole, steps.size));
            return;
        }
        Span held = steps.first.like(whole);
        steps.copy(part, held);
        for (int distance = 1; distance < steps.size; distance *= 2) {
            long count = Math.min(distance, steps.size - distance) * block;
            steps.send(steps.after(-distance), held, 0, count);
            steps.receive(steps.after(distance), held, distance * block, count);
            steps.finish();
        }
        rotate(held, whole, steps.rank * block);
    }

    private void doubleUp(Span part, Span whole, long block) {
        steps.send(steps.rank ^ 1, part);
        steps.receive(steps.rank ^ 1, whole, (steps.rank ^ 1) * block, block);
        steps.copy(part, 0, whole, steps.rank * block, block);
        for (int distance = 2; distance < steps.size; distance *= 2) {
            int partner = steps.rank ^ distance;
            steps.finish();
            steps.send(partner, whole, (steps.rank & -distance) * block, distance * block);
            steps.receive(partner, whole, (partner & -distance) * block, distance * block);
        }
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
        Span held = steps.first.like(source);
        Span parcels = steps.second.like(source);
        rotate(source, held, (steps.size - steps.rank) * block);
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
        steps.copy(parcels, target);
    }

    /** Waits after each window of a loop over the other ranks, and after the last of them. */
    static void pace(Steps steps, int step) {
        if (step % WINDOW == 0 || step == steps.size - 1) {
            steps.finish();
        }
    }

    /** Copies a span so that its start comes to an offset, and its end wraps round. */
    private void rotate(Span from, Span to, long offset) {
        steps.copy(from, 0, to, offset, from.byteSize() - offset);
        steps.copy(from, from.byteSize() - offset, to, 0, offset);
    }
}
