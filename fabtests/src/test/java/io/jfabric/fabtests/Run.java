package io.jfabric.fabtests;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/** A finished process. */
record Run(int status, List<String> out, List<String> err) {
    static ProcessBuilder java(String... arguments) {
        ProcessBuilder builder = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "--class-path",
                System.getProperty("java.class.path"));
        builder.command().addAll(List.of(arguments));
        builder.environment().remove("JAVA_TOOL_OPTIONS");
        return builder;
    }

    static ProcessBuilder command(String line) {
        return java((Fabtests.class.getName() + " " + line).strip().split(" +"));
    }

    static Run fabtests(String line) throws Exception {
        return of(command(line).start());
    }

    /** Reads in the background, since a process stops when its pipe is full. */
    private static Future<List<String>> linesOf(BufferedReader reader) {
        FutureTask<List<String>> lines = new FutureTask<>(reader::readAllLines);
        Thread.ofPlatform().daemon().start(lines);
        return lines;
    }

    static Run of(Process process) throws Exception {
        Future<List<String>> out = linesOf(process.inputReader());
        Future<List<String>> err = linesOf(process.errorReader());
        try {
            assertThat(process.waitFor(Duration.ofSeconds(100)))
                    .as("the process ends")
                    .isTrue();
            return new Run(process.exitValue(), out.get(), err.get());
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }

    private List<String> complaints() {
        return err.stream()
                .filter(line -> !line.startsWith("fabtests: timing the path "))
                .toList();
    }

    List<String> success() {
        assertThat(complaints()).isEmpty();
        assertThat(status).isZero();
        return out;
    }

    /** Returns the complaint of a failure, which has one or two lines and no stack trace. */
    String failure(int expectedStatus) {
        assertThat(status).as("%s", err).isEqualTo(expectedStatus);
        assertThat(complaints()).hasSizeBetween(1, 2);
        return String.join("\n", complaints());
    }
}
