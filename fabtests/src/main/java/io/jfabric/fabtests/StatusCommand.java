package io.jfabric.fabtests;

import io.jfabric.fabtests.control.TestFailure;
import io.jfabric.fabtests.status.Attachment;
import io.jfabric.fabtests.status.Processes;
import io.jfabric.fabtests.status.StatusReport;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** Prints the state of running JVMs, in the order of their ranks. It fails if one of them cannot be read. */
final class StatusCommand extends Subcommand implements Callable<Integer> {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final String REMEDY =
            " now. A program on sockets needs -javaagent:fabric-agent.jar, and one on Netty's native transport also the agent's option nio";
    private static final int AT_ONCE = 16;
    private static final int MAX_LIMIT = 100_000;

    @Option(names = "--limit", paramLabel = "N", description = "The most lines of each list; 10 by default.")
    int limit = 10;

    @Parameters(
            paramLabel = "PID",
            description =
                    "A JVM, or a process that has started some, such as a launcher. With none: all of your JVMs that use jfabric.")
    List<Long> pids = new ArrayList<>();

    private boolean hasComplained;

    @Override
    public Integer call() throws InterruptedException {
        if (limit < 1 || limit > MAX_LIMIT) {
            throw new ParameterException(line(), "--limit must be from 1 to " + MAX_LIMIT + ", not " + limit);
        }
        ExecutorService readers = Executors.newFixedThreadPool(
                AT_ONCE, Thread.ofPlatform().daemon().factory());
        Map<Long, Future<StatusReport>> readings = new LinkedHashMap<>();
        targets().forEach(pid -> readings.put(pid, readers.submit(() -> read(pid))));
        readers.shutdown();
        List<StatusReport> reports = new ArrayList<>();
        for (var reading : readings.entrySet()) {
            try {
                reports.add(reading.getValue().get(PATIENCE.toSeconds(), TimeUnit.SECONDS));
            } catch (ExecutionException e) {
                complain(
                        reading.getKey(),
                        e.getCause() instanceof IOException known ? String.valueOf(known.getMessage()) : e.toString());
            } catch (TimeoutException e) {
                complain(
                        reading.getKey(),
                        "it has not answered in " + PATIENCE.toSeconds() + " s; its heap may be full");
            }
        }
        reports.sort(Comparator.comparingInt(StatusReport::rank));
        reports.forEach(report -> report.lines().forEach(line().getOut()::println));
        return hasComplained ? 1 : 0;
    }

    private void complain(long pid, String why) {
        hasComplained = true;
        line().getErr().println("fabtests: process " + pid + ": " + why);
    }

    private StatusReport read(long pid) throws IOException, InterruptedException {
        try (Attachment jvm = Attachment.to(pid)) {
            return new StatusReport(pid, jvm, limit);
        }
    }

    private List<Long> targets() {
        if (!pids.isEmpty()) {
            return pids.stream()
                    .flatMap(pid -> familyOf(pid).stream())
                    .distinct()
                    .toList();
        }
        Optional<String> user = ProcessHandle.current().info().user();
        List<Long> all = users(ProcessHandle.allProcesses()
                .filter(process -> process.info().user().equals(user)));
        if (all.isEmpty()) {
            throw new TestFailure("no process of yours uses jfabric" + REMEDY);
        }
        return all;
    }

    private List<Long> familyOf(long pid) {
        Optional<ProcessHandle> process = ProcessHandle.of(pid);
        List<Long> family = users(process.stream().flatMap(one -> Stream.concat(Stream.of(one), one.descendants())));
        if (family.isEmpty()) {
            complain(
                    pid,
                    process.isEmpty() ? "there is no such process" : "neither it nor a child uses jfabric" + REMEDY);
        }
        return family;
    }

    private static List<Long> users(Stream<ProcessHandle> processes) {
        return processes
                .filter(Processes::usesJfabric)
                .map(ProcessHandle::pid)
                .sorted()
                .toList();
    }
}
