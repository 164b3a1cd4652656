package io.jfabric.runtime;

import io.jfabric.runtime.collective.Neighbourhood;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;

/** The ranks of a communicator, laid out in a Cartesian grid by {@link Communicator#grid}. */
public final class Grid implements AutoCloseable {
    /**
     * The two partners of a rank when every rank sends in one direction. Beyond an edge that does not wrap, a partner
     * is {@link Communicator#NO_RANK}.
     *
     * @param source the rank to receive from
     * @param destination the rank to send to
     */
    public record Shift(int source, int destination) {}

    private final Communicator communicator;
    private final int[] sizes;
    private final boolean[] periodic;

    private Grid(Communicator communicator, int[] sizes, boolean[] periodic) {
        this.communicator = communicator;
        this.sizes = sizes.clone();
        this.periodic = periodic.clone();
    }

    static Grid over(Communicator ranks, int[] sizes, boolean[] periodic) {
        if (periodic.length != sizes.length
                || IntStream.of(sizes).anyMatch(size -> size < 1)
                || IntStream.of(sizes).asDoubleStream().reduce(1, (a, b) -> a * b) != ranks.size()) {
            throw new IllegalArgumentException(ranks.size() + " ranks cannot form a grid of " + Arrays.toString(sizes)
                    + " with " + periodic.length + " flags for wrapping");
        }
        return new Grid(ranks.duplicate(), sizes, periodic);
    }

    /**
     * Returns grid sizes whose product is {@code ranks} and that are as close to each other as possible, largest first
     * ({@code MPI_Dims_create}).
     */
    public static int[] balancedSizes(int ranks, int dimensions) {
        if (ranks < 1 || dimensions < 1) {
            throw new IllegalArgumentException(
                    "there is no grid of " + ranks + " ranks in " + dimensions + " dimensions");
        }
        int[] sizes = new int[dimensions];
        boolean _ = fill(sizes, 0, ranks, ranks);
        return sizes;
    }

    /** Takes the least size with which the rest can be made of sizes that are no larger. */
    private static boolean fill(int[] sizes, int index, int product, int most) {
        if (index == sizes.length) {
            return product == 1;
        }
        for (int size = 1; size <= Math.min(most, product); size++) {
            sizes[index] = size;
            if (product % size == 0 && fill(sizes, index + 1, product / size, size)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Returns the grid's own communicator. {@link Communicator#grid} keeps each process's rank, while {@link #sub}
     * numbers the ranks of the subgrid from 0.
     */
    public Communicator communicator() {
        return communicator;
    }

    /**
     * Returns the graph of this grid's neighbours, on the grid's own communicator. For each dimension in turn, a rank's sources
     * and destinations are the rank before it and the rank after it. Beyond an edge that does not wrap, a neighbour is
     * {@link Communicator#NO_RANK}, and its block is left alone.
     */
    public Graph neighbours() {
        int[] ranks = IntStream.range(0, 2 * sizes.length)
                .map(i -> neighbour(i / 2, i % 2 == 0 ? -1 : 1))
                .toArray();
        return new Neighbourhood(communicator, ranks, ranks, true);
    }

    /** Returns the number of ranks along each dimension. */
    public int[] sizes() {
        return sizes.clone();
    }

    /** Returns this rank's coordinates. */
    public int[] coordinates() {
        return coordinatesOf(communicator.rank());
    }

    /** Returns a rank's coordinates ({@code MPI_Cart_coords}). */
    public int[] coordinatesOf(int rank) {
        int rest = Objects.checkIndex(rank, communicator.size());
        int[] coordinates = new int[sizes.length];
        for (int dimension = sizes.length - 1; dimension >= 0; dimension--) {
            coordinates[dimension] = rest % sizes[dimension];
            rest /= sizes[dimension];
        }
        return coordinates;
    }

    /**
     * Returns the rank at the given coordinates ({@code MPI_Cart_rank}). Beyond an edge that does not wrap, the result
     * is {@link Communicator#NO_RANK}.
     */
    public int rankAt(int... coordinates) {
        checkDimensions(coordinates.length);
        int rank = 0;
        for (int dimension = 0; dimension < sizes.length; dimension++) {
            int within = Math.floorMod(coordinates[dimension], sizes[dimension]);
            if (within != coordinates[dimension] && !periodic[dimension]) {
                return Communicator.NO_RANK;
            }
            rank = rank * sizes[dimension] + within;
        }
        return rank;
    }

    /**
     * Returns this rank's partners when every rank sends to the one that is {@code steps} further along a dimension
     * ({@code MPI_Cart_shift}).
     */
    public Shift shift(int dimension, int steps) {
        return new Shift(neighbour(dimension, -steps), neighbour(dimension, steps));
    }

    private int neighbour(int dimension, int steps) {
        int[] coordinates = coordinates();
        coordinates[dimension] += steps;
        return rankAt(coordinates);
    }

    /**
     * Returns the subgrid that contains this rank and has only the {@code kept} dimensions, such as this rank's row
     * ({@code MPI_Cart_sub}). All ranks must call this.
     */
    public Grid sub(boolean... kept) {
        checkDimensions(kept.length);
        int[] origin = coordinates();
        int[] dimensions = IntStream.range(0, kept.length)
                .filter(dimension -> kept[dimension])
                .toArray();
        boolean[] wraps = new boolean[dimensions.length];
        for (int i = 0; i < dimensions.length; i++) {
            origin[dimensions[i]] = 0;
            wraps[i] = periodic[dimensions[i]];
        }
        return new Grid(
                communicator.split(rankAt(origin), 0),
                IntStream.of(dimensions).map(dimension -> sizes[dimension]).toArray(),
                wraps);
    }

    private void checkDimensions(int count) {
        if (count != sizes.length) {
            throw new IllegalArgumentException("the grid has " + sizes.length + " dimensions, not " + count);
        }
    }

    /** Closes the grid's communicator. */
    @Override
    public void close() {
        communicator.close();
    }
}
