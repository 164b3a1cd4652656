package io.jfabric.fabtests.trace;

import io.jfabric.fabtests.report.Text;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Prints which ranks the others have waited for, and the bytes between them. */
public final class Summary {
    /** The most processes that get a row and a column each. Of more, only the largest figures are printed. */
    private static final int MAX_ROWS = 16;

    private static final String OTHERS = "others";

    private record Pair(String from, String to) {}

    private final List<Recording> recordings;
    private final PrintWriter out;

    private Summary(List<Recording> recordings, PrintWriter out) {
        this.recordings = recordings;
        this.out = out;
    }

    /** Prints the summary of some recordings. */
    public static void print(List<Recording> recordings, PrintWriter out) {
        Summary summary = new Summary(recordings, out);
        if (recordings.getLast().rank != Recording.NO_RANK) {
            summary.printWaits();
        }
        summary.printTraffic();
    }

    private void printWaits() {
        List<Recording> ofRanks =
                recordings.stream().filter(one -> one.rank != Recording.NO_RANK).toList();
        // Before a rank's recording begins, its waits would be taken for work.
        long start = ofRanks.stream().mapToLong(one -> one.start).max().orElseThrow();
        Map<Integer, List<Blame.Wait>> waits =
                ofRanks.stream().collect(Collectors.toMap(one -> one.rank, one -> one.waits));
        int size = recordings.getLast().size;
        Blame blame = new Blame(waits, start);
        Map<Integer, Long> caused = blame.caused();
        List<Integer> ranks = IntStream.range(0, size)
                .boxed()
                .sorted(Comparator.comparingLong(rank -> -caused.getOrDefault(rank, 0L)))
                .limit(MAX_ROWS)
                .toList();
        long total = caused.values().stream().mapToLong(Long::longValue).sum();
        long most = caused.getOrDefault(ranks.getFirst(), 0L);
        out.println(
                total == 0
                        ? "No rank has waited for another for longer than the recording's threshold."
                        : "The others have waited most for rank " + ranks.getFirst() + ": " + seconds(most) + ", or "
                                + Math.round(100.0 * most / total) + "% of all the waiting for a rank.");
        if (waits.size() < size) {
            out.println("Only " + waits.size() + " of the " + size + " ranks have a recording here.");
        }
        out.printf("%n%-10s %20s %14s%n", "", "others waited for it", "it waited");
        for (int rank : ranks) {
            out.printf(
                    "%-10s %20s %14s%n",
                    "rank " + rank,
                    seconds(caused.getOrDefault(rank, 0L)),
                    waits.containsKey(rank) ? seconds(blame.waitedBy(rank)) : "unknown");
        }
        out.println();
        List<Recording> waiting = recordings.stream()
                .filter(one -> !one.lastWaits.isEmpty())
                .limit(MAX_ROWS)
                .toList();
        waiting.forEach(one ->
                out.println("At the end of " + one.name() + "'s recording, " + Text.printable(one.lastWaits) + "."));
        out.print(waiting.isEmpty() ? "" : "\n");
    }

    private static String seconds(long nanos) {
        return String.format(Locale.ROOT, "%.3f s", nanos / 1e9);
    }

    private void printTraffic() {
        Map<String, String> owners = new HashMap<>();
        recordings.forEach(one -> one.addresses.forEach(address -> owners.put(address, one.name())));
        Map<Pair, Long> bytes = new HashMap<>();
        for (Recording one : recordings) {
            for (Recording.Traffic traffic : one.traffic()) {
                String peer = owners.getOrDefault(traffic.peer(), OTHERS);
                bytes.merge(new Pair(one.name(), peer), traffic.sent(), Long::sum);
                bytes.merge(new Pair(peer, one.name()), traffic.read(), Long::sum);
            }
        }
        if (bytes.isEmpty()) {
            out.println("No endpoint has sent any bytes.");
        } else if (recordings.size() <= MAX_ROWS) {
            printMatrix(bytes);
        } else {
            out.println("The pairs with the most bytes:");
            bytes.entrySet().stream()
                    .sorted(Map.Entry.<Pair, Long>comparingByValue().reversed())
                    .limit(MAX_ROWS)
                    .forEach(pair ->
                            out.println(pair.getKey().from + " to " + pair.getKey().to + ": " + pair.getValue()));
        }
    }

    private void printMatrix(Map<Pair, Long> bytes) {
        List<String> names =
                recordings.stream().map(Recording::name).distinct().collect(Collectors.toCollection(ArrayList::new));
        if (bytes.keySet().stream().anyMatch(pair -> pair.to.equals(OTHERS))) {
            names.add(OTHERS);
        }
        int width = Math.max(
                names.stream().mapToInt(String::length).max().orElseThrow(),
                Collections.max(bytes.values()).toString().length());
        String cell = "%" + (width + 2) + "s";
        out.println("Bytes from each row to each column:");
        out.printf(cell, "");
        names.forEach(name -> out.printf(cell, name));
        out.println();
        for (String from : names) {
            out.printf(cell, from);
            names.forEach(to -> out.printf(cell, bytes.getOrDefault(new Pair(from, to), 0L)));
            out.println();
        }
    }
}
