package io.jfabric.fabtests;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code fabtests run --record} and {@code fabtests trace}, on a job of four ranks of which one is slow. */
@Tag("slow")
class TraceTest {
    private static final String SECRET = "not-for-recordings";

    @TempDir
    static Path directory;

    private static Path recordings;
    private static List<String> summary;
    private static List<JsonObject> events;

    private static Run trace(Path output, Path... inputs) throws Exception {
        ProcessBuilder trace = Run.command("trace -o");
        Stream.concat(Stream.of(output), Stream.of(inputs))
                .forEach(path -> trace.command().add(path.toString()));
        return Run.of(trace.start());
    }

    private static Path fileOf(Path job, int rank) throws IOException {
        try (Stream<Path> files = Files.list(job)) {
            return files.filter(file -> file.getFileName().toString().startsWith("rank-" + rank + "-"))
                    .findAny()
                    .orElseThrow();
        }
    }

    @BeforeAll
    static void recordTheJob() throws Exception {
        recordings = Files.createDirectory(directory.resolve("a job, recorded"));
        Files.writeString(recordings.resolve("rank-7-pid-1.jfr"), "of an earlier job");
        Path kept = Files.writeString(recordings.resolve("rank-0-before.jfr"), "the user's own");
        ProcessBuilder job = Patient.under(
                List.of("run", "-n", "4", "--record", recordings.toString(), "--threshold", "0", "--"), "slow");
        job.environment().put("FI_JOB_KEY", SECRET);
        Run run = Run.of(job.start());
        assertThat(run.status()).as("%s", run.err()).isZero();
        assertThat(run.out()).isEmpty();
        assertThat(kept).exists();
        Files.delete(kept);
        Path timeline = directory.resolve("trace.json");
        summary = trace(timeline, recordings).success();
        events =
                JsonParser.parseString(Files.readString(timeline))
                        .getAsJsonObject()
                        .getAsJsonArray("traceEvents")
                        .asList()
                        .stream()
                        .map(JsonElement::getAsJsonObject)
                        .toList();
    }

    private static String text(JsonObject event, String member) {
        return event.get(member).getAsString();
    }

    private static Stream<JsonObject> eventsOf(int rank, String phase) {
        String process = events.stream()
                .filter(event -> text(event, "name").equals("process_name")
                        && text(event.getAsJsonObject("args"), "name").equals("rank " + rank + " (of 4)"))
                .map(event -> text(event, "pid"))
                .findAny()
                .orElseThrow();
        return events.stream()
                .filter(event ->
                        text(event, "pid").equals(process) && text(event, "ph").equals(phase));
    }

    private static List<Long> bytesFrom(int rank) {
        String row = summary.stream()
                .filter(line -> line.matches(" +rank " + rank + "( +\\d+){4}"))
                .findAny()
                .orElseThrow();
        return Stream.of(row.strip().split(" +")).skip(2).map(Long::valueOf).toList();
    }

    @Test
    void theSummaryNamesTheSlowRankAndTheLargeMessage() {
        assertThat(summary.getFirst()).startsWith("The others have waited most for rank " + Patient.SLOW_RANK + ":");
        assertThat(bytesFrom(3).get(0)).isBetween((long) Patient.EXTRA_BYTES, Patient.EXTRA_BYTES + 200_000L);
        assertThat(bytesFrom(0).get(3)).isLessThan(200_000L);
    }

    @Test
    void theTableAndTheTimelineAgreeWithTheCounters() throws Exception {
        for (int rank = 0; rank < 4; rank++) {
            Map<String, Long> lastBytes = eventsOf(rank, "C")
                    .filter(event -> text(event, "name").endsWith(" sent"))
                    .collect(Collectors.toMap(
                            event -> text(event, "name"),
                            event -> event.getAsJsonObject("args").get("bytes").getAsLong(),
                            (_, later) -> later));
            assertThat(bytesFrom(rank).stream().mapToLong(Long::longValue).sum())
                    .as("the peers' bytes, against the protocols'")
                    .isEqualTo(lastBytes.values().stream()
                            .mapToLong(Long::longValue)
                            .sum());

            long begun = RecordingFile.readAllEvents(fileOf(recordings, rank)).stream()
                    .filter(event -> event.getEventType().getName().equals("io.jfabric.Job"))
                    .mapToLong(event -> event.getLong("collectives"))
                    .max()
                    .orElseThrow();
            Map<String, Long> collectives = eventsOf(rank, "X")
                    .filter(event -> event.getAsJsonObject("args").has("kind"))
                    .collect(Collectors.groupingBy(event -> text(event, "name"), Collectors.counting()));
            assertThat(collectives)
                    .isEqualTo(Map.of("ALLREDUCE", (long) Patient.ROUNDS, "BARRIER", begun - Patient.ROUNDS));
        }
    }

    @Test
    void eachEventHasTheMembersOfItsPhase() {
        assertThat(events.stream().map(event -> text(event, "ph")).distinct())
                .containsExactlyInAnyOrder("M", "X", "C", "i");
        for (JsonObject event : events) {
            assertThat(event.keySet()).contains("name", "cat", "args");
            List<String> numbers = switch (text(event, "ph")) {
                case "M" -> List.of("pid", "tid");
                case "X" -> List.of("pid", "tid", "ts", "dur");
                default -> List.of("pid", "tid", "ts");
            };
            for (String number : numbers) {
                assertThat(event.getAsJsonPrimitive(number).isNumber()).isTrue();
                assertThat(event.get(number).getAsDouble()).isNotNegative();
            }
            if (text(event, "ph").equals("C")) {
                assertThat(event.getAsJsonObject("args").asMap().values())
                        .allMatch(value -> value.getAsJsonPrimitive().isNumber());
            }
        }
    }

    private static BigDecimal startOf(JsonObject slice) {
        return slice.get("ts").getAsBigDecimal();
    }

    private static BigDecimal endOf(JsonObject slice) {
        return startOf(slice).add(slice.get("dur").getAsBigDecimal());
    }

    @Test
    void theSlicesOfAThreadNest() {
        Map<String, List<JsonObject>> byThread = events.stream()
                .filter(event -> text(event, "ph").equals("X"))
                .sorted(Comparator.comparing(TraceTest::startOf)
                        .thenComparing(TraceTest::endOf, Comparator.reverseOrder()))
                .collect(Collectors.groupingBy(event -> text(event, "tid")));
        int deepest = 0;
        for (List<JsonObject> slices : byThread.values()) {
            Deque<BigDecimal> open = new ArrayDeque<>();
            for (JsonObject slice : slices) {
                open.removeIf(end -> end.compareTo(startOf(slice)) <= 0);
                assertThat(open).allMatch(end -> end.compareTo(endOf(slice)) >= 0);
                open.push(endOf(slice));
                deepest = Math.max(deepest, open.size());
            }
        }
        assertThat(deepest).isGreaterThan(1);
    }

    @Test
    void aRecordingHasNoSecret() throws Exception {
        assertThat(Files.readString(fileOf(recordings, 0), ISO_8859_1).contains(SECRET))
                .isFalse();
    }

    @Test
    void aJobThatEndsInADeadlockLeavesEveryRecordingAndDoesNotMixWithAnother() throws Exception {
        Path others = directory.resolve("deadlock");
        ProcessBuilder job =
                Patient.under(List.of("run", "-n", "2", "--record", others.toString(), "--"), "tag", "/none");
        assertThat(Run.of(job.start()).status()).isOne();
        Path timeline = directory.resolve("deadlock.json");
        assertThat(trace(timeline, others).success()).noneMatch(line -> line.startsWith("Only"));
        assertThat(Files.readString(timeline)).contains("to receive from rank 0 with tag 6", "in BARRIER of the world");
        assertThat(trace(timeline, fileOf(others, 0), fileOf(recordings, 1)).failure(1))
                .contains("different jobs");
    }

    @Test
    void badInputIsNamedAndNoRecordingIsOverwritten() throws Exception {
        Path first = fileOf(recordings, 0);
        Path cut = Files.write(directory.resolve("cut.jfr"), Arrays.copyOf(Files.readAllBytes(first), 5000));
        assertThat(trace(directory.resolve("x.json"), cut).failure(1)).contains("cannot read " + cut);
        assertThat(trace(first, fileOf(recordings, 1)).failure(2)).contains("would overwrite");
    }
}
