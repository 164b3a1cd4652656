package io.jfabric.fabtests.soak;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jfabric.fabtests.control.TestFailure;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A worker, as its supervisor sees it. Orders and answers are lines on its standard input and output. */
final class WorkerProcess {
    private static final Duration PATIENCE = Worker.PATIENCE.multipliedBy(2);

    private static final int KILLED = 128 + 9;

    final int id;
    private final Process process;
    private final PrintWriter orders;
    private final BlockingQueue<Optional<String>> answers = new LinkedBlockingQueue<>();
    private String card = "";

    WorkerProcess(List<String> command, int id, List<String> jvmOptions) throws IOException {
        this.id = id;
        ProcessBuilder builder =
                new ProcessBuilder(new ArrayList<>(command)).redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.command().addAll(1, jvmOptions);
        builder.command().add(Integer.toString(id));
        process = builder.start();
        orders = new PrintWriter(process.outputWriter(US_ASCII), true);
        Thread.ofPlatform().daemon().start(() -> {
            try (BufferedReader lines = process.inputReader(US_ASCII)) {
                lines.lines().forEach(line -> answers.add(Optional.of(line)));
            } catch (IOException | UncheckedIOException killed) {
                // which ends its answers too
            }
            answers.add(Optional.empty());
        });
    }

    void awaitCard() {
        card = answer();
    }

    /** Returns what other workers need to know of this one. */
    String card() {
        return card;
    }

    void tell(String order) {
        orders.println(order);
    }

    String ask(String order) {
        tell(order);
        return answer();
    }

    Holdings holdings() {
        return Holdings.parse(ask("holdings"));
    }

    private String answer() {
        try {
            Optional<String> answer = answers.poll(PATIENCE.toSeconds(), TimeUnit.SECONDS);
            if (answer == null) {
                throw new TestFailure("worker " + id + " has not answered for " + PATIENCE.toSeconds() + " s");
            }
            return answer.orElseThrow(this::ended);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new TestFailure("interrupted");
        }
    }

    /** A worker that had found a fault, and ended for that, does not pass for a victim. */
    void checkWasKilled() {
        if (process.exitValue() != KILLED) {
            throw ended();
        }
    }

    private TestFailure ended() {
        return new TestFailure("worker " + id + " has ended with status "
                + process.onExit().join().exitValue());
    }

    void signal(String name) throws IOException, InterruptedException {
        if (new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor()
                != 0) {
            throw ended();
        }
    }

    void kill() {
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }
}
