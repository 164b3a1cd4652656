package io.jfabric.fabtests.trace;

import io.jfabric.fabtests.control.TestFailure;
import io.jfabric.fabtests.report.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;

/** What one process's flight recording says of its rank, its waits and its traffic. */
public final class Recording {
    static final String PREFIX = "io.jfabric.";
    static final int NO_RANK = -1;

    /** The bytes that one endpoint has posted to one peer. */
    record Traffic(String peer, long sent, long read) {}

    private record Contact(long endpoint, long peer) {}

    final Path file;
    final List<Blame.Wait> waits = new ArrayList<>();
    final Set<String> addresses = new HashSet<>();

    int rank = NO_RANK;
    int size;

    /** The times of its first event and of the end of its last, in nanoseconds since 1970. */
    long start = Long.MAX_VALUE;

    long end = Long.MIN_VALUE;

    /** What its threads were waiting for when it ended. */
    String lastWaits = "";

    private final Map<Contact, Traffic> traffic = new HashMap<>();
    private String job = "";
    private long lastWaitsAt = Long.MIN_VALUE;

    private Recording(Path file) {
        this.file = file;
    }

    /** Reads some files, and returns them in the order of their ranks. They must be of one job, or of none. */
    public static List<Recording> readAll(List<Path> files) {
        List<Recording> all = files.stream()
                .map(Recording::read)
                .sorted(Comparator.comparingInt(one -> one.rank))
                .toList();
        for (int i = 1; i < all.size(); i++) {
            Recording one = all.get(i - 1);
            Recording next = all.get(i);
            if (one.rank != NO_RANK && (!one.job.equals(next.job) || one.rank == next.rank)) {
                throw new TestFailure(one.file + " and " + next.file + " are of "
                        + (one.job.equals(next.job) ? "the same rank" : "different jobs") + "; leave one out");
            }
        }
        if (all.stream().allMatch(one -> one.start > one.end)) {
            throw new TestFailure("no recording has an event of jfabric");
        }
        return all.stream().filter(one -> one.start <= one.end).toList();
    }

    private static Recording read(Path file) {
        Recording recording = new Recording(file);
        recording.forEach(recording::take);
        return recording;
    }

    void forEach(Consumer<RecordedEvent> action) {
        try (RecordingFile events = new RecordingFile(file)) {
            while (events.hasMoreEvents()) {
                action.accept(events.readEvent());
            }
        } catch (IOException e) {
            throw new TestFailure("cannot read " + file + " (" + e.getMessage() + ")"
                    + (file.toFile().isFile() ? "; a JVM that is killed leaves no whole recording" : ""));
        }
    }

    static long nanosOf(Instant time) {
        return ChronoUnit.NANOS.between(Instant.EPOCH, time);
    }

    private void take(RecordedEvent event) {
        String type = event.getEventType().getName();
        if (!type.startsWith(PREFIX)) {
            return;
        }
        long from = nanosOf(event.getStartTime());
        long to = nanosOf(event.getEndTime());
        start = Math.min(start, from);
        end = Math.max(end, to);
        switch (type.substring(PREFIX.length())) {
            case "Job" -> takeJob(event, from);
            case "RankWait" -> waits.add(new Blame.Wait(from, to, event.getInt("rank")));
            case "EndpointStatistics" -> addresses.add(event.getString("address"));
            case "PeerTraffic" ->
                traffic.merge(
                        new Contact(event.getLong("endpointId"), event.getLong("peerId")),
                        new Traffic(event.getString("peer"), event.getLong("bytesSent"), event.getLong("bytesRead")),
                        (a, b) -> a.sent + a.read > b.sent + b.read ? a : b);
            default -> {}
        }
    }

    private void takeJob(RecordedEvent event, long time) {
        if (rank != NO_RANK && !(job.equals(event.getString("job")) && rank == event.getInt("rank"))) {
            throw new TestFailure(file + " has more than one rank or job, whose events cannot be told apart");
        }
        job = event.getString("job");
        rank = event.getInt("rank");
        size = event.getInt("size");
        if (time > lastWaitsAt) {
            lastWaitsAt = time;
            lastWaits = event.getString("waits");
        }
    }

    Iterable<Traffic> traffic() {
        return traffic.values();
    }

    String name() {
        return rank == NO_RANK ? Text.printable(String.valueOf(file.getFileName())) : "rank " + rank;
    }
}
