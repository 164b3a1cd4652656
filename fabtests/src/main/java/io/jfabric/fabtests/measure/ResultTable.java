package io.jfabric.fabtests.measure;

import java.io.PrintWriter;
import java.util.Locale;

/** Prints results in the columns of libfabric's fabtests. */
public final class ResultTable {
    private static final String[] UNITS = {"", "k", "m", "g", "t"};

    private final PrintWriter out;
    private boolean started;

    /** Makes a table, whose heading comes with its first line. */
    public ResultTable(PrintWriter out) {
        this.out = out;
    }

    /** Prints the line of one size. */
    public void add(long size, long iterations, long transfers, long nanos) {
        if (!started) {
            started = true;
            out.println("bytes   iters   total       time     MB/sec    usec/xfer   Mxfers/sec");
        }
        double micros = Math.max(nanos, 1) / 1e3;
        double bytes = (double) size * transfers;
        out.printf(
                Locale.ROOT,
                "%-7s %-7s %-7s %7.2fs %9.2f %11.3f %10.2f%n",
                exact(size, 1024),
                exact(iterations, 1000),
                rounded(bytes),
                micros / 1e6,
                bytes / micros,
                micros / transfers,
                transfers / micros);
        out.flush();
    }

    /** Shortens a figure as far as loses nothing, so that no two sizes look alike. */
    private static String exact(long value, int base) {
        int unit = 0;
        long scaled = value;
        while (scaled >= base && scaled % base == 0 && unit < UNITS.length - 1) {
            scaled /= base;
            unit++;
        }
        return scaled + UNITS[unit];
    }

    private static String rounded(double bytes) {
        int unit = 0;
        double scaled = bytes;
        while (scaled >= 1024 && unit < UNITS.length - 1) {
            scaled /= 1024;
            unit++;
        }
        return String.format(Locale.ROOT, unit > 0 && scaled < 10 ? "%.1f%s" : "%.0f%s", scaled, UNITS[unit]);
    }
}
