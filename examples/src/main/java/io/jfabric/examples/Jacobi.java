package io.jfabric.examples;

import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.Job;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Values;
import java.util.stream.IntStream;

/**
 * Solves Laplace's equation on a square by Jacobi's method. Each rank has a band of rows, and a halo row on either side
 * that its neighbours fill. The edges are held at a plane, so that plane is the answer.
 */
public final class Jacobi {
    private static final int SIDE = 40;
    private static final int WIDTH = SIDE + 2;

    private static final double TOLERANCE = 1e-7;

    private final Communicator world;
    private final int firstRow;
    private final int rows;
    private double[] cells;
    private double[] next;

    private Jacobi(Communicator world) {
        if (world.size() > SIDE) {
            throw new IllegalArgumentException("there are only " + SIDE + " rows to share");
        }
        this.world = world;
        firstRow = SIDE * world.rank() / world.size();
        rows = SIDE * (world.rank() + 1) / world.size() - firstRow;
        cells = new double[(rows + 2) * WIDTH];
        for (int cell = 0; cell < cells.length; cell++) {
            boolean isEdge = cell % WIDTH % (SIDE + 1) == 0 || (firstRow + cell / WIDTH) % (SIDE + 1) == 0;
            cells[cell] = isEdge ? answer(cell) : 0;
        }
        next = cells.clone();
    }

    public static void main(String[] arguments) {
        try (Job job = Job.join()) {
            Jacobi solver = new Jacobi(job.world());
            int sweeps = 0;
            do {
                solver.exchangeHalos();
                sweeps++;
            } while (job.world().allreduce(solver.sweep(), Reduction.MAX) > TOLERANCE);

            double error = job.world().allreduce(solver.error(), Reduction.MAX);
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

    private void exchangeHalos() {
        int above = world.rank() > 0 ? world.rank() - 1 : Communicator.NO_RANK;
        int below = world.rank() < world.size() - 1 ? world.rank() + 1 : Communicator.NO_RANK;
        world.sendReceive(rowAt(1), above, rowAt(rows + 1), below, 0);
        world.sendReceive(rowAt(rows), below, rowAt(0), above, 0);
    }

    private Values rowAt(int row) {
        return Values.of(cells).slice((long) row * WIDTH, WIDTH);
    }

    /** Replaces each cell with the mean of its neighbours, and returns the largest change. */
    private double sweep() {
        double[] from = cells;
        double change = 0;
        for (int row = 1; row <= rows; row++) {
            for (int cell = row * WIDTH + 1; cell <= row * WIDTH + SIDE; cell++) {
                next[cell] = (from[cell - 1] + from[cell + 1] + from[cell - WIDTH] + from[cell + WIDTH]) / 4;
                change = Math.max(change, Math.abs(next[cell] - from[cell]));
            }
        }
        cells = next;
        next = from;
        return change;
    }

    private double error() {
        return IntStream.range(WIDTH, (rows + 1) * WIDTH)
                .mapToDouble(cell -> Math.abs(cells[cell] - answer(cell)))
                .max()
                .orElseThrow();
    }
}
