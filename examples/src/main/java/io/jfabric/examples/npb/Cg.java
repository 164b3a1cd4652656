package io.jfabric.examples.npb;

import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.Parts;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Values;
import java.util.Arrays;
import java.util.Locale;

/** Estimates an eigenvalue of a sparse matrix by inverse iteration with conjugate gradients. Each rank has a band of rows. */
public final class Cg {
    private static final int STEPS = 25;
    private static final double TOLERANCE = 1e-10;

    private enum Size {
        S(1400, 7, 15, 10, 8.5971775078648),
        W(7000, 8, 15, 12, 10.362595087124),
        A(14_000, 11, 15, 20, 17.130235054029),
        B(75_000, 13, 75, 60, 22.712745482631);

        final int order;
        final int nonzeros;
        final int iterations;
        final double shift;
        final double zeta;

        Size(int order, int nonzeros, int iterations, double shift, double zeta) {
            this.order = order;
            this.nonzeros = nonzeros;
            this.iterations = iterations;
            this.shift = shift;
            this.zeta = zeta;
        }
    }

    private final Communicator world;
    private final Size size;
    private final Bands bands;
    private final SparseRows matrix;

    private Cg(Communicator world, Size size) {
        this.world = world;
        this.size = size;
        bands = new Bands(size.order, world.size());
        matrix = new SparseRows(
                size.order, size.nonzeros, size.shift, bands.start(world.rank()), bands.length(world.rank()));
    }

    public static void main(String[] arguments) {
        Kernel.run("CG", Size.class, arguments, (world, size) -> new Cg(world, size).run());
    }

    private boolean run() {
        double[] x = new double[bands.length(world.rank())];
        Arrays.fill(x, 1);
        double zeta = 0;
        for (int iteration = 0; iteration < size.iterations; iteration++) {
            double[] z = solve(x);
            zeta = size.shift + 1 / dot(x, z);
            double norm = Math.sqrt(dot(z, z));
            Arrays.setAll(x, i -> z[i] / norm);
        }
        if (world.rank() == 0) {
            System.out.printf(Locale.ROOT, "zeta = %.13f%n", zeta);
        }
        return Math.abs(zeta - size.zeta) <= TOLERANCE * size.zeta;
    }

    /** Returns this rank's part of the z for which A z is nearly x. */
    private double[] solve(double[] x) {
        double[] z = new double[x.length];
        double[] r = x.clone();
        double[] p = x.clone();
        double[] q = new double[x.length];
        double[] wholeP = new double[size.order];
        Values part = Values.of(p);
        Parts whole = Parts.of(Values.of(wholeP), bands.counts(1));
        double rho = dot(r, r);
        for (int step = 0; step < STEPS; step++) {
            world.allgatherv(part, whole);
            matrix.multiply(wholeP, q);
            double alpha = rho / dot(p, q);
            Arrays.setAll(z, i -> z[i] + alpha * p[i]);
            Arrays.setAll(r, i -> r[i] - alpha * q[i]);
            double previous = rho;
            rho = dot(r, r);
            double beta = rho / previous;
            Arrays.setAll(p, i -> r[i] + beta * p[i]);
        }
        return z;
    }

    private double dot(double[] a, double[] b) {
        double sum = 0;
        for (int i = 0; i < a.length; i++) {
            sum += a[i] * b[i];
        }
        return world.allreduce(sum, Reduction.SUM);
    }
}
