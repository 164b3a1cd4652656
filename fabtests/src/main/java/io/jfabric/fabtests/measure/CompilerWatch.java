package io.jfabric.fabtests.measure;

import java.io.File;
import java.io.IOException;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.regex.Pattern;

/** Tells how long the JIT compiler has had nothing to do. */
final class CompilerWatch {
    private static final Pattern RUNNING_COMPILER = Pattern.compile("\\(\\w+ Compiler\\w*\\) R ");

    private final CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();
    private long totalMillis = -1;
    private long lastBusy;

    /** Tells whether no compilation has ended for some time, and none is under way. */
    boolean isIdleFor(long nanos) {
        long now = System.nanoTime();
        long total = compiler == null ? 0 : compiler.getTotalCompilationTime();
        if (total != totalMillis || (now - lastBusy >= nanos && isCompiling())) {
            totalMillis = total;
            lastBusy = now;
        }
        return now - lastBusy >= nanos;
    }

    /** Starts the time anew. */
    void reset() {
        totalMillis = -1;
    }

    /** The bean counts a compilation only when it ends, which can take a second when no core is free. */
    private static boolean isCompiling() {
        File[] threads = new File("/proc/self/task").listFiles();
        return threads != null && Arrays.stream(threads).anyMatch(CompilerWatch::isRunningCompiler);
    }

    private static boolean isRunningCompiler(File thread) {
        try {
            return RUNNING_COMPILER
                    .matcher(Files.readString(thread.toPath().resolve("stat")))
                    .find();
        } catch (IOException threadHasEnded) {

            return false;
        }
    }
}
