package io.jfabric.standin;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The loopback interface's counters, which show whether bytes have gone over TCP. */
public final class Loopback {
    private Loopback() {}

    /** Returns the bytes that it has carried in this network namespace. */
    public static long bytes() {
        try {
            String line = Files.readAllLines(Path.of("/proc/net/dev")).stream()
                    .map(String::strip)
                    .filter(text -> text.startsWith("lo:"))
                    .findFirst()
                    .orElseThrow();
            return Long.parseLong(line.substring("lo:".length()).strip().split(" ", -1)[0]);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
