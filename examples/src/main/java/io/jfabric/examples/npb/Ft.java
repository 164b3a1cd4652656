package io.jfabric.examples.npb;

import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.Parts;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Values;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Solves a diffusion equation on a periodic box by three-dimensional Fourier transforms. A rank has a slab of planes: in space they
 * are indexed [z][y][x], and in the spectrum [y][z][x].
 */
public final class Ft {
    private static final double ALPHA = 1e-6;
    private static final int SAMPLES = 1024;
    private static final double TOLERANCE = 1e-12;

    private enum Size {
        S(64, 64, 64, """
554.6087004964 484.5363331978 554.6385409189 486.5304269511 554.6148406171 488.3910722336
554.5423607415 490.1273169046 554.4255039624 491.7475857993 554.2683411902 493.2597244941"""),
        W(128, 128, 32, """
567.3612178944 529.3246849175 563.1436885271 528.2149986629 559.4024089970 527.0996558037
556.0698047020 526.0027904925 553.0898991250 524.9400845633 550.4159734538 523.9212247086"""),
        A(256, 256, 128, """
504.6735008193 511.4047905510 505.9412319734 509.8809666433 506.9376896287 509.8144042213
507.7892868474 510.1336130759 508.5233095391 510.4914655194 509.1487099959 510.7917842803"""),
        B(512, 256, 256, """
517.7643571579 507.7803458597 515.4521291263 508.8249431599 514.6409228649 509.6208912659
514.2378756213 510.1023387619 513.9626667737 510.3976610617 513.7423460082 510.5948019802
513.5547056878 510.7404165783 513.3910925466 510.8576573661 513.2470705390 510.9577278523
513.1197729984 511.0460304483 513.0070319283 511.1252433800 512.9070537032 511.1968077718
512.8182883502 511.2616233064 512.7393733383 511.3203605551 512.6691062020 511.3735928093
512.6064276004 511.4218460548 512.5504076570 511.4656139760 512.5002331720 511.5053595966
512.4551951846 511.5415130407 512.4146770029 511.5744692211""");

        final int nx;
        final int ny;
        final int nz;

        /** The real and the imaginary part for each step of time. */
        final String checksums;

        Size(int nx, int ny, int nz, String checksums) {
            this.nx = nx;
            this.ny = ny;
            this.nz = nz;
            this.checksums = checksums;
        }
    }

    private final Communicator world;
    private final Size size;
    private final Bands ys;
    private final Bands zs;
    private final int row;
    private double[] slab;
    private double[] spare;

    private Ft(Communicator world, Size size) {
        this.world = world;
        this.size = size;
        ys = new Bands(size.ny, world.size());
        zs = new Bands(size.nz, world.size());
        row = 2 * size.nx;
        slab = new double[row * Math.max(zs.length(world.rank()) * size.ny, ys.length(world.rank()) * size.nz)];
        spare = new double[slab.length];
    }

    public static void main(String[] arguments) {
        Kernel.run("FT", Size.class, arguments, (world, size) -> new Ft(world, size).run());
    }

    private boolean run() {
        Lcg random = new Lcg((long) zs.start(world.rank()) * size.ny * row);
        for (int i = 0; i < zs.length(world.rank()) * size.ny * row; i++) {
            slab[i] = random.next();
        }
        transformPlanes(-1);
        transpose(zs, ys);
        transformAlongZ(-1);
        double[] spectrum = slab.clone();

        double[] published = Stream.of(size.checksums.split("\\s+", -1))
                .mapToDouble(Double::parseDouble)
                .toArray();
        boolean right = true;
        for (int time = 1; time <= published.length / 2; time++) {
            evolve(spectrum, time);
            transformAlongZ(1);
            transpose(ys, zs);
            transformPlanes(1);
            double[] sum = checksum();
            double real = published[2 * time - 2];
            double imaginary = published[2 * time - 1];
            right &= Math.hypot(sum[0] - real, sum[1] - imaginary) <= TOLERANCE * Math.hypot(real, imaginary);
        }
        return right;
    }

    private void transformPlanes(int sign) {
        new Fft(size.nx).transform(slab, zs.length(world.rank()) * size.ny, 1, sign);
        new Fft(size.ny).transform(slab, zs.length(world.rank()), size.nx, sign);
    }

    private void transformAlongZ(int sign) {
        new Fft(size.nz).transform(slab, ys.length(world.rank()), size.nx, sign);
    }

    /** Swaps the first two indices, so that the ranks share the other one. */
    private void transpose(Bands from, Bands to) {
        int had = from.length(world.rank());
        int gets = to.length(world.rank());
        for (int rank = 0, at = 0; rank < world.size(); rank++) {
            for (int plane = 0, length = to.length(rank) * row; plane < had; plane++, at += length) {
                System.arraycopy(slab, (plane * to.rows() + to.start(rank)) * row, spare, at, length);
            }
        }
        world.allToAllv(
                Parts.of(Values.of(spare), to.counts(had * row)), Parts.of(Values.of(slab), from.counts(gets * row)));
        for (int i = 0; i < from.rows(); i++) {
            for (int j = 0; j < gets; j++) {
                System.arraycopy(slab, (i * gets + j) * row, spare, (j * from.rows() + i) * row, row);
            }
        }
        double[] transposed = spare;
        spare = slab;
        slab = transposed;
    }

    /** Fills the slab with the spectrum at some time. */
    private void evolve(double[] spectrum, int time) {
        double[] alongX = IntStream.range(0, row)
                .mapToDouble(i -> decay(i / 2, size.nx, time))
                .toArray();
        for (int line = 0; line < ys.length(world.rank()) * size.nz; line++) {
            double across = decay(ys.start(world.rank()) + line / size.nz, size.ny, time)
                    * decay(line % size.nz, size.nz, time);
            for (int i = 0; i < row; i++) {
                slab[line * row + i] = spectrum[line * row + i] * across * alongX[i];
            }
        }
    }

    private static double decay(int index, int length, int time) {
        double frequency = Math.min(index, length - index);
        return Math.exp(-4 * ALPHA * Math.PI * Math.PI * frequency * frequency * time);
    }

    private double[] checksum() {
        double points = (double) size.nx * size.ny * size.nz;
        double[] sum = new double[2];
        for (int j = 1; j <= SAMPLES; j++) {
            int plane = 5 * j % size.nz - zs.start(world.rank());
            if (plane >= 0 && plane < zs.length(world.rank())) {
                int at = (plane * size.ny + 3 * j % size.ny) * row + 2 * (j % size.nx);
                sum[0] += slab[at] / points;
                sum[1] += slab[at + 1] / points;
            }
        }
        world.allreduce(Values.of(sum), Reduction.SUM);
        return sum;
    }
}
