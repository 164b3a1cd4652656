package io.jfabric.fabtests.control;

import java.io.BufferedReader;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** The second process of {@code --pair}: this JVM's twin, with the same options. It ends when its channel does. */
public final class Partner implements AutoCloseable {
    /** The hidden option that tells the twin what it is, and which port to connect to. */
    public static final String OPTION = "--partner-port";

    private static final Duration GRACE = Duration.ofSeconds(5);

    private final Process process;
    private final CompletableFuture<String> errors = new CompletableFuture<>();

    Partner(List<String> arguments, int port) throws IOException {
        List<String> command = Twin.command();
        command.add(arguments.getFirst());
        command.add(OPTION + "=" + port);
        command.addAll(arguments.subList(1, arguments.size()));
        process = new ProcessBuilder(command)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        Thread.ofPlatform().daemon().start(this::collectErrors);
    }

    private void collectErrors() {
        try (BufferedReader reader = process.errorReader()) {
            errors.complete(reader.readAllAsString().strip());
        } catch (IOException e) {
            errors.complete("");
        }
    }

    boolean isAlive() {
        return process.isAlive();
    }

    /** Waits for the twin to end, and returns the last line of its complaint if it failed. */
    Optional<String> failure() {
        try {
            if (!process.waitFor(GRACE)) {
                return Optional.of("it did not end");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.empty();
        }
        if (process.exitValue() == 0) {
            return Optional.empty();
        }
        String last = errors.join().lines().reduce("it ended with status " + process.exitValue(), (_, line) -> line);
        return Optional.of(last.replaceFirst("^fabtests: ", ""));
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }
}
