package io.jfabric.examples;

import io.jfabric.CompletionHandler;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Threading;
import io.jfabric.runtime.Job;
import io.jfabric.runtime.Reduction;
import java.time.Duration;
import java.util.stream.IntStream;

/**
 * Solves Laplace's equation on a square by Jacobi's method. Each rank has a band of rows, and a halo row on either side
 * that its neighbours fill. The edges are held at a plane, so that plane is the answer.
 */
public final class Jacobi {
    private static final int SIDE = 40;
    private static final int WIDTH = SIDE + 2;
    private static final long ROW_BYTES = (long) WIDTH * Double.BYTES;
    private static final long HALO = 1;
    private static final double TOLERANCE = 1e-7;

    private final Job job;
    private final int firstRow;
    private final int rows;
    private Grid current;
    private Grid next;
    private int pending;
    private final CompletionHandler countDown = _ -> pending--;

    private static final class Grid {
        final double[] cells;
        final Memory memory;

        Grid(double[] cells) {
            this.cells = cells;
            memory = Memory.wrap(cells);
        }
    }

    private Jacobi(Job job) {
        if (job.size() > SIDE) {
            throw new IllegalArgumentException("there are only " + SIDE + " rows to share");
        }
        this.job = job;
        firstRow = SIDE * job.rank() / job.size();
        rows = SIDE * (job.rank() + 1) / job.size() - firstRow;
        double[] cells = new double[(rows + 2) * WIDTH];
        for (int cell = 0; cell < cells.length; cell++) {
            boolean isEdge = cell % WIDTH % (SIDE + 1) == 0 || (firstRow + cell / WIDTH) % (SIDE + 1) == 0;
            cells[cell] = isEdge ? answer(cell) : 0;
        }
        current = new Grid(cells);
        next = new Grid(cells.clone());
    }

    public static void main(String[] arguments) throws InterruptedException {
        try (Job job =
                Job.builder().hints(Hints.rdm().threading(Threading.DOMAIN)).join()) {
            Jacobi solver = new Jacobi(job);
            int sweeps = 0;
            do {
                solver.exchangeHalos();
                sweeps++;
            } while (job.collectives().allreduce(solver.sweep(), Reduction.MAX) > TOLERANCE);

            double error = job.collectives().allreduce(solver.error(), Reduction.MAX);
            if (!(error < 1e-4)) {
                throw new IllegalStateException("the solution is off by " + error);
            }
            if (job.rank() == 0) {
                IO.println("jacobi: " + job.size() + " ranks have converged in " + sweeps + " sweeps");
            }
        }
    }

    private double answer(int cell) {
        int row = firstRow + cell / WIDTH;
        return (row + 2.0 * (cell % WIDTH)) / WIDTH;
    }

    private void exchangeHalos() throws InterruptedException {
        exchange(job.rank() - 1, 1, 0);
        exchange(job.rank() + 1, rows, rows + 1);
        while (pending > 0) {
            job.completions().await(countDown, pending, Duration.ofSeconds(1));
        }
    }

    private void exchange(int neighbour, int ownRow, int haloRow) {
        if (neighbour < 0 || neighbour == job.size()) {
            return;
        }
        Peer peer = job.peer(neighbour);
        pending += 2;
        while (!job.endpoint().tryReceiveTagged(peer, HALO, current.memory, haloRow * ROW_BYTES, ROW_BYTES, 0)) {
            job.completions().poll(countDown, pending);
        }
        while (!job.endpoint().trySendTagged(peer, HALO, current.memory, ownRow * ROW_BYTES, ROW_BYTES, 0)) {
            job.completions().poll(countDown, pending);
        }
    }

    /** Replaces each cell with the mean of its neighbours, and returns the largest change. */
    private double sweep() {
        double[] from = current.cells;
        double change = 0;
        for (int row = 1; row <= rows; row++) {
            for (int cell = row * WIDTH + 1; cell <= row * WIDTH + SIDE; cell++) {
                next.cells[cell] = (from[cell - 1] + from[cell + 1] + from[cell - WIDTH] + from[cell + WIDTH]) / 4;
                change = Math.max(change, Math.abs(next.cells[cell] - from[cell]));
            }
        }
        Grid swept = next;
        next = current;
        current = swept;
        return change;
    }

    private double error() {
        return IntStream.range(WIDTH, (rows + 1) * WIDTH)
                .mapToDouble(cell -> Math.abs(current.cells[cell] - answer(cell)))
                .max()
                .orElseThrow();
    }
}
