package io.jfabric.fabtests;

import io.jfabric.fabtests.control.TestFailure;
import io.jfabric.spi.Setting;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options by which {@code run} has each rank make a flight recording. */
final class RecordOptions {
    /** The JDK's events that hold variables, properties and command lines, and so perhaps a secret. */
    private static final List<String> PRIVATE_EVENTS = List.of(
            "InitialEnvironmentVariable",
            "InitialSystemProperty",
            "JVMInformation",
            "SystemProcess",
            "ProcessStart",
            "JavaAgent");

    private static final List<String> TIMED_EVENTS = List.of("Collective", "RankWait", "CompletionWait");

    @Option(
            names = "--record",
            paramLabel = "DIRECTORY",
            description = "Leave a flight recording of each rank there, for 'fabtests trace'.")
    @Nullable
    Path directory;

    @Option(
            names = "--threshold",
            paramLabel = "TIME",
            description = "The shortest wait or collective to record; 100us by default.")
    String threshold = "100us";

    private String settings = "";

    /** Makes the directory, and deletes an earlier job's recordings from it. */
    void prepare(CommandLine line) {
        if (directory == null) {
            return;
        }
        if (directory.toAbsolutePath().toString().matches("(?s).*[\"'%\\\\].*")) {
            throw new ParameterException(
                    line,
                    "the JVM cannot record to a path with a quote, a backslash or a %: " + directory.toAbsolutePath());
        }
        long nanos = parseThreshold(line).toNanos();
        settings = ",maxsize=0"
                + PRIVATE_EVENTS.stream()
                        .map(event -> ",jdk." + event + "#enabled=false")
                        .collect(Collectors.joining())
                + TIMED_EVENTS.stream()
                        .map(event -> ",+io.jfabric." + event + "#threshold=" + nanos + "ns")
                        .collect(Collectors.joining());
        try (DirectoryStream<Path> earlier = Files.newDirectoryStream(
                Files.createDirectories(directory),
                file -> String.valueOf(file.getFileName()).matches("rank-\\d+-pid-\\d+\\.jfr"))) {
            for (Path file : earlier) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new TestFailure("cannot record to " + directory + ": " + e);
        }
    }

    private Duration parseThreshold(CommandLine line) {
        try {
            return Setting.parseTime(threshold, ChronoUnit.MICROS);
        } catch (IllegalArgumentException e) {
            throw new ParameterException(
                    line, "--threshold takes a time such as 0, 50us or 10ms, not '" + threshold + "'");
        }
    }

    /**
     * Adds to the environment of a rank, so that its {@code java} records whatever script has started it. That prints the
     * variable, so the long options go to a file in a directory that lasts as long as the job.
     */
    void addTo(Map<String, String> environment, int rank, Path scratch) throws IOException {
        if (directory != null) {
            Path recording =
                    directory.toAbsolutePath().resolve("rank-" + rank + "-pid-%p.jfr"); // a rank may start several JVMs
            Path options = Files.writeString(
                    scratch.resolve("record-" + rank),
                    "-Xlog:jfr+startup=off '-XX:StartFlightRecording:filename=\"" + recording + "\"" + settings + "'");
            environment.merge("JDK_JAVA_OPTIONS", "\"@" + options + "\"", (theirs, ours) -> theirs + " " + ours);
        }
    }
}
