package io.jfabric.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.standin.Jvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** A JVM that answers each line of its input with one of its output, and ends with its input. */
final class Child implements AutoCloseable {
    static final String AGENT =
            "-javaagent:" + Path.of("target", "fabric-agent.jar").toAbsolutePath();

    final Process process;

    Child(Class<?> main, List<String> options, String... arguments) throws IOException {
        this(command(main, options, arguments));
    }

    /** Returns the command for a program that has nothing of the agent's on its class path. */
    static ProcessBuilder command(Class<?> main, List<String> options, String... arguments) {
        ProcessBuilder java = Jvm.of(main, options, arguments);
        java.command()
                .replaceAll(word -> word.replace(Path.of("target", "classes").toAbsolutePath() + ":", ""));
        return java;
    }

    Child(ProcessBuilder command) throws IOException {
        process = command.start();
    }

    void tell(Object line) throws IOException {
        process.outputWriter().append(line + "\n").flush();
    }

    String answer() throws IOException {
        return Objects.requireNonNull(process.inputReader().readLine(), "the child has ended");
    }

    String ask(Object line) throws IOException {
        tell(line);
        return answer();
    }

    void signal(String name) throws Exception {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    /** Returns how many of its streams have rings. */
    long rings() throws IOException {
        return Files.readAllLines(Path.of("/proc/" + process.pid() + "/maps")).stream()
                .filter(line -> line.contains("jfabric-stream"))
                .count();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
