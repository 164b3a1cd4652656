package io.jfabric.fabtests;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.jfabric.fabtests.control.TestFailure;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** Starts the ranks of a job on this host. They meet in a private directory. */
final class RunCommand extends Subcommand implements Callable<Integer> {
    private static final int MAX_RANKS = 4096;
    private static final Duration GRACE = Duration.ofSeconds(3);

    @Option(
            names = {"-n", "-np"},
            paramLabel = "N",
            required = true,
            description = "The number of ranks.")
    int size;

    @Option(
            names = {"-l", "--label"},
            description = "Start each line of output with its rank.")
    boolean labels;

    @Mixin
    RecordOptions recording = new RecordOptions();

    @Parameters(
            paramLabel = "COMMAND",
            arity = "1..*",
            description = "What each rank runs. Rank 0 gets the standard input.")
    List<String> command = new ArrayList<>();

    private final List<Process> ranks = new ArrayList<>();
    private final List<Thread> copiers = new ArrayList<>();
    private boolean ending;

    /** Returns 0 if all ranks have, and otherwise the exit code of the first that failed. */
    @Override
    public Integer call() throws IOException, InterruptedException {
        var line = line();
        if (size < 1 || size > MAX_RANKS) {
            throw new ParameterException(line, "-n must be from 1 to " + MAX_RANKS + ", not " + size);
        }
        recording.prepare(line);
        Path directory = Files.createTempDirectory("jfabric-job");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> end(directory)));
        BlockingQueue<Process> exited = new LinkedBlockingQueue<>();
        for (int rank = 0; rank < size; rank++) {
            var _ = start(rank, directory).onExit().thenAccept(exited::add);
        }
        int code = 0;
        for (int left = size; left > 0 && code == 0; left--) {
            Process rank = exited.take();
            code = rank.exitValue();
            if (code != 0) {
                line.getErr()
                        .println("fabtests: rank " + ranks.indexOf(rank) + " has exited with " + code
                                + ", so the job ends");
            }
        }
        end(directory);
        for (Thread copier : copiers) {
            copier.join(GRACE);
        }
        return code;
    }

    private synchronized Process start(int rank, Path directory) throws IOException {
        if (ending) {
            throw new TestFailure("interrupted");
        }
        ProcessBuilder builder = labels ? new ProcessBuilder(command) : new ProcessBuilder(command).inheritIO();
        builder.redirectInput(
                rank == 0 ? ProcessBuilder.Redirect.INHERIT : ProcessBuilder.Redirect.from(new File("/dev/null")));
        builder.environment()
                .putAll(Map.of(
                        "FI_JOB_DIR",
                        directory.toString(),
                        "FI_JOB_RANK",
                        Integer.toString(rank),
                        "FI_JOB_SIZE",
                        Integer.toString(size)));
        recording.addTo(builder.environment(), rank, directory);
        try {
            ranks.add(builder.start());
        } catch (IOException e) {
            throw new TestFailure(String.valueOf(e.getMessage()));
        }
        if (labels) {
            label(rank, ranks.getLast().getInputStream(), System.out);
            label(rank, ranks.getLast().getErrorStream(), System.err);
        }
        return ranks.getLast();
    }

    /** Latin-1 passes any bytes on as they are. */
    private void label(int rank, InputStream from, PrintStream to) {
        copiers.add(Thread.ofPlatform()
                .daemon()
                .start(() -> new BufferedReader(new InputStreamReader(from, ISO_8859_1))
                        .lines()
                        .forEach(text -> to.writeBytes(("[" + rank + "] " + text + "\n").getBytes(ISO_8859_1)))));
    }

    /** Asks the ranks that are left to end, with whatever they have started, and then makes them. */
    private synchronized void end(Path directory) {
        ending = true;
        List<ProcessHandle> left = ranks.stream()
                .filter(Process::isAlive)
                .flatMap(rank -> Stream.concat(Stream.of(rank.toHandle()), rank.descendants()))
                .toList();
        left.forEach(ProcessHandle::destroy);
        CompletableFuture.allOf(left.stream().map(ProcessHandle::onExit).toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, GRACE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        left.forEach(ProcessHandle::destroyForcibly);
        Stream.ofNullable(directory.toFile().listFiles()).flatMap(Stream::of).forEach(File::delete);
        boolean _ = directory.toFile().delete();
    }
}
