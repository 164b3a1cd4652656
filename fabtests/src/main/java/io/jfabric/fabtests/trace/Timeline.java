package io.jfabric.fabtests.trace;

import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import jdk.jfr.ValueDescriptor;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedThread;

/**
 * Writes recordings in the JSON object form of the Trace Event format. A process there is a recording. Events that last
 * are complete events ({@code X}), counters are {@code C}, and all others are instants ({@code i}). Times are in
 * microseconds from jfabric's first event.
 */
public final class Timeline {
    private static final String PAUSE = "jdk.GCPhasePause";
    private static final Set<String> COMMON_FIELDS = Set.of("startTime", "duration", "eventThread", "stackTrace");
    private static final Map<String, String> COUNTERS = Map.of(
            "bytes",
            "sent",
            "pendingOperations",
            "pending",
            "unexpectedMessages",
            "unexpected",
            "unreadCompletions",
            "unread");

    private static final Pattern LIBRARIES = Pattern.compile("(java|jdk|sun|io\\.jfabric(?!\\.examples))\\.");

    private final JsonWriter json;
    private final long origin;

    /** The ids of the present process's threads, by name and Java's id. Viewers want no two processes to share one. */
    private final Map<String, Integer> threads = new HashMap<>();

    private final List<RecordedEvent> samples = new ArrayList<>();

    private int lastId;
    private int process;

    private Timeline(JsonWriter json, long origin) {
        this.json = json;
        this.origin = origin;
    }

    /** Writes the timeline of some recordings. */
    public static void write(List<Recording> recordings, Writer out) throws IOException {
        JsonWriter json = new JsonWriter(out);
        Timeline timeline = new Timeline(
                json, recordings.stream().mapToLong(one -> one.start).min().orElseThrow());
        json.beginObject()
                .name("displayTimeUnit")
                .value("ms")
                .name("traceEvents")
                .beginArray();
        try {
            recordings.forEach(timeline::add);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        json.endArray().endObject().flush();
    }

    private void add(Recording recording) {
        process = ++lastId;
        threads.clear();
        // Perfetto puts the id behind the name, which therefore must not end in a number.
        metadata(
                "process_name",
                process,
                Map.of(
                        "name",
                        recording.name()
                                + (recording.rank == Recording.NO_RANK ? "" : " (of " + recording.size + ")")));
        metadata("process_sort_index", process, Map.of("sort_index", process));
        recording.forEach(this::add);
        samples.sort(Comparator.comparing(RecordedEvent::getStartTime)); // which the recorder's threads do not keep
        samples.stream()
                .collect(Collectors.groupingBy(sample -> sample.getLong("endpointId")))
                .forEach(this::counters);
        samples.clear();
    }

    private void add(RecordedEvent event) {
        String type = event.getEventType().getName();
        long start = Recording.nanosOf(event.getStartTime());
        if (type.equals(PAUSE) && start >= origin) {
            slice("garbage collection", event, thread("garbage collector", 0), Map.of());
        } else if (type.startsWith(Recording.PREFIX)) {
            switch (type.substring(Recording.PREFIX.length())) {
                case "Job", "PeerTraffic" -> {}
                case "EndpointStatistics" -> samples.add(event);
                case "Collective" -> slice(event.getString("kind"), event, threadOf(event), fieldsOf(event));
                case "CompletionWait" -> slice("wait for a completion", event, threadOf(event), fieldsOf(event));
                case "RankWait" -> {
                    int rank = event.getInt("rank");
                    slice(rank < 0 ? "wait" : "wait for rank " + rank, event, threadOf(event), fieldsOf(event));
                }
                default ->
                    write(
                            event.getEventType().getLabel(),
                            "i",
                            threadOf(event),
                            Map.of("ts", micros(start - origin), "s", "t"),
                            fieldsOf(event));
            }
        }
    }

    /** A counter that is always zero would only take room. */
    private void counters(long endpoint, List<RecordedEvent> ofEndpoint) {
        COUNTERS.forEach((field, series) -> {
            if (ofEndpoint.stream().anyMatch(sample -> sample.getLong(field) != 0)) {
                for (RecordedEvent sample : ofEndpoint) {
                    Map<String, Object> at = Map.of("ts", micros(Recording.nanosOf(sample.getStartTime()) - origin));
                    write(
                            "endpoint " + endpoint + " " + series,
                            "C",
                            process,
                            at,
                            Map.of(field.equals("bytes") ? "bytes" : "count", sample.getLong(field)));
                }
            }
        });
    }

    private void slice(String name, RecordedEvent event, int thread, Map<String, Object> arguments) {
        long start = Recording.nanosOf(event.getStartTime());
        long end = Recording.nanosOf(event.getEndTime());
        write(name, "X", thread, Map.of("ts", micros(start - origin), "dur", micros(end - start)), arguments);
    }

    private static BigDecimal micros(long nanos) {
        return BigDecimal.valueOf(nanos, 3);
    }

    private static Map<String, Object> fieldsOf(RecordedEvent event) {
        Map<String, Object> fields = new LinkedHashMap<>();
        for (ValueDescriptor field : event.getFields()) {
            if (!COMMON_FIELDS.contains(field.getName())) {
                fields.put(field.getName(), Objects.requireNonNullElse(event.<Object>getValue(field.getName()), ""));
            }
        }
        callerOf(event).ifPresent(caller -> fields.put("caller", caller));
        return fields;
    }

    /** Returns the innermost frame that is neither the library's nor the JDK's. */
    private static Optional<String> callerOf(RecordedEvent event) {
        List<RecordedFrame> frames = event.getStackTrace() == null
                ? List.of()
                : event.getStackTrace().getFrames();
        return frames.stream()
                .filter(frame -> !LIBRARIES
                        .matcher(frame.getMethod().getType().getName())
                        .lookingAt())
                .findFirst()
                .map(frame -> frame.getMethod().getType().getName() + "."
                        + frame.getMethod().getName() + ":" + frame.getLineNumber());
    }

    private int threadOf(RecordedEvent event) {
        RecordedThread thread = event.getThread();
        return thread == null
                ? process
                : thread(Objects.requireNonNullElse(thread.getJavaName(), ""), thread.getJavaThreadId());
    }

    private int thread(String name, long javaId) {
        return threads.computeIfAbsent(javaId + " " + name, _ -> {
            metadata("thread_name", ++lastId, Map.of("name", name.isEmpty() ? "thread #" + javaId : name));
            return lastId;
        });
    }

    private void metadata(String name, int thread, Map<String, Object> arguments) {
        write(name, "M", thread, Map.of(), arguments);
    }

    private void write(
            String name, String phase, int thread, Map<String, Object> members, Map<String, Object> arguments) {
        try {
            json.beginObject()
                    .name("name")
                    .value(name)
                    .name("cat")
                    .value("jfabric")
                    .name("ph")
                    .value(phase);
            json.name("pid").value(process).name("tid").value(thread);
            write(members);
            json.name("args").beginObject();
            write(arguments);
            json.endObject().endObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void write(Map<String, Object> members) throws IOException {
        for (var member : members.entrySet()) {
            if (member.getValue() instanceof Number number) {
                json.name(member.getKey()).value(number);
            } else {
                json.name(member.getKey()).value(member.getValue().toString());
            }
        }
    }
}
