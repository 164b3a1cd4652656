package io.jfabric.spark;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.stream.Stream;

/** The files that this process has open. */
public final class OpenFiles {
    private OpenFiles() {}

    /** Counts those whose paths contain some text. */
    public static long count(String text) {
        return Stream.of(new File("/proc/self/fd").listFiles())
                .filter(link -> target(link).contains(text))
                .count();
    }

    private static String target(File link) {
        try {
            return Files.readSymbolicLink(link.toPath()).toString();
        } catch (IOException closedMeanwhile) {
            return "";
        }
    }
}
