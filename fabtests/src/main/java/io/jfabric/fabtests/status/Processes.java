package io.jfabric.fabtests.status;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.jfabric.os.monitor.Monitor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** What {@code /proc} says of a process. Attaching sends it a signal, so this comes first. */
public final class Processes {
    private Processes() {}

    /** Tells whether a process is a JVM that has an endpoint, a job or streams. */
    public static boolean usesJfabric(ProcessHandle process) {
        try (Stream<Path> threads = Files.list(Path.of("/proc/" + process.pid(), "task"))) {
            return threads.anyMatch(thread -> read(thread.resolve("comm")).equals(Monitor.THREAD + "\n"));
        } catch (IOException | UncheckedIOException hasEnded) {
            return false;
        }
    }

    static boolean isStopped(long pid) {
        return read(Path.of("/proc/" + pid, "status")).lines().anyMatch(line -> line.matches("State:\\s+[Tt] .*"));
    }

    private static String read(Path file) {
        try {
            return Files.readString(file, ISO_8859_1);
        } catch (IOException hasEnded) {
            return "";
        }
    }
}
