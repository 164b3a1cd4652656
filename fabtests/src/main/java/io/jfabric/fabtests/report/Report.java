package io.jfabric.fabtests.report;

import java.io.Console;
import java.io.PrintWriter;
import org.jspecify.annotations.Nullable;

/** Prints results, the path that they are of, and on a terminal a progress bar. Nothing is drawn while a size is being measured. */
public final class Report implements AutoCloseable {
    private static final int WIDTH = 30;
    private static final String ERASE_LINE = "\r\033[K";

    private final PrintWriter out;
    private final PrintWriter err;
    private final Format format;
    private final @Nullable PrintWriter terminal;
    private final int sizes;
    private int done;
    private @Nullable TimedPath path;

    public Report(PrintWriter out, PrintWriter err, Format format, int sizes) {
        Console console = sizes > 1 ? System.console() : null;
        this(out, err, format, sizes, console != null && console.isTerminal() ? console.writer() : null);
    }

    Report(PrintWriter out, PrintWriter err, Format format, int sizes, @Nullable PrintWriter terminal) {
        this.err = err;
        this.out = out;
        this.format = format;
        this.sizes = sizes;
        this.terminal = terminal;
        drawBar();
    }

    public void add(Measurement result) {
        draw("");
        if (!result.path().equals(path)) {
            path = result.path();
            err.println("fabtests: " + path.describe());
            err.flush();
        }
        if (done++ == 0) {
            format.header().ifPresent(out::println);
        }
        out.println(format.line(result));
        out.flush();
        drawBar();
    }

    private void drawBar() {
        int filled = (int) ((long) WIDTH * done / sizes);
        draw("[" + "#".repeat(filled) + " ".repeat(WIDTH - filled) + "] " + done + " of " + sizes + " sizes");
    }

    private void draw(String text) {
        if (terminal != null) {
            terminal.append(ERASE_LINE).append(text).flush();
        }
    }

    @Override
    public void close() {
        draw("");
    }
}
