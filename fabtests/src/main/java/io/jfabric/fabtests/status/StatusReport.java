package io.jfabric.fabtests.status;

import io.jfabric.fabtests.report.Text;
import io.jfabric.management.EndpointMXBean;
import io.jfabric.management.JobMXBean;
import io.jfabric.management.OperationStatus;
import io.jfabric.management.PeerStatus;
import io.jfabric.management.StreamsMXBean;
import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import javax.management.InstanceNotFoundException;
import org.jspecify.annotations.Nullable;

/** The lines that describe one JVM. */
public final class StatusReport {
    /** The most operations that are fetched beyond those that are shown, since a job's own are left out. */
    private static final int LIBRARYS_OWN = 1000;

    private final List<String> lines = new ArrayList<>();
    private final List<JobMXBean> jobs;
    private final int limit;
    private int rank = Integer.MAX_VALUE;

    /** Reads a JVM's beans, and keeps at most some lines of each list. */
    public StatusReport(long pid, Attachment jvm, int limit) throws IOException {
        this.limit = limit;
        jobs = jvm.beans("Job", JobMXBean.class);
        add(0, "process " + pid);
        jobs.forEach(job -> unlessClosed(() -> describe(job)));
        for (EndpointMXBean endpoint : jvm.beans("Endpoint", EndpointMXBean.class)) {
            unlessClosed(() -> describe(endpoint));
        }
        for (StreamsMXBean streams : jvm.beans("Streams", StreamsMXBean.class)) {
            unlessClosed(() -> describe(streams));
        }
        if (lines.size() == 1) {
            add(1, "it has closed its endpoints and streams");
        }
    }

    /** Returns the lines. */
    public List<String> lines() {
        return lines;
    }

    /** Returns the JVM's rank, or a number above all ranks if it is in no job. */
    public int rank() {
        return rank;
    }

    private void unlessClosed(Runnable describe) {
        int before = lines.size();
        try {
            describe.run();
        } catch (UndeclaredThrowableException e) {
            if (!(e.getCause() instanceof InstanceNotFoundException)) {
                throw e;
            }
            lines.subList(before, lines.size()).clear();
        }
    }

    private void add(int depth, String line) {
        lines.add("  ".repeat(depth) + Text.printable(line));
    }

    private <T> void list(int depth, String heading, List<T> items, long total, Function<T, String> line) {
        if (!items.isEmpty()) {
            add(depth, heading);
            items.stream().limit(limit).forEach(item -> add(depth + 1, line.apply(item)));
            long rest = total - Math.min(limit, items.size());
            if (items.size() >= limit && rest > 0) {
                add(depth + 1, "and " + rest + " more; see --limit");
            }
        }
    }

    private void describe(JobMXBean job) {
        rank = job.getRank();
        add(1, "rank " + rank + " of " + job.getSize());
        List<String> waits = job.waits();
        waits.stream().limit(limit).forEach(wait -> add(2, wait));
        if (waits.isEmpty() || waits.size() > limit) {
            add(2, waits.isEmpty() ? "no thread sleeps in a communicator" : "and " + (waits.size() - limit) + " more");
        }
    }

    private void describe(EndpointMXBean endpoint) {
        String address = endpoint.getAddress();
        JobMXBean job = jobWith(address, JobMXBean::getCommunicatorEndpoint);
        boolean hasRanks = job != null || jobWith(address, JobMXBean::getApplicationEndpoint) != null;
        int fetch = limit + (job == null ? 0 : LIBRARYS_OWN);
        List<OperationStatus> fetched = endpoint.oldestOperations(fetch);
        List<OperationStatus> operations = applications(fetched, job);
        long pending = Math.max(0, endpoint.getPendingOperations() - (fetched.size() - operations.size()));
        long unexpected = endpoint.getUnexpectedMessages();
        add(
                1,
                "endpoint " + address
                        + (job != null ? ", of the communicators" : hasRanks ? ", of the application" : ""));
        add(
                2,
                pending + " pending, " + unexpected + " unexpected, "
                        + Text.count(endpoint.getUnreadCompletions(), "unread completion") + ", "
                        + Text.count(endpoint.getRefusedPosts(), "refused post") + ", "
                        + Text.size(endpoint.getStagedBytes()) + " staged, " + Text.size(endpoint.getRegisteredBytes())
                        + " registered");
        Map<String, Long> bytes = endpoint.getProtocolBytes();
        new TreeMap<>(endpoint.getProtocolOperations())
                .forEach((protocol, count) -> add(
                        2,
                        protocol + ": " + Text.count(count, "operation") + ", "
                                + Text.size(bytes.getOrDefault(protocol, 0L))));
        list(2, "peers:", endpoint.peers(limit), endpoint.getPeerCount(), peer -> lineOf(peer, hasRanks));
        list(2, "pending, oldest first:", operations, pending, operation -> lineOf(operation, hasRanks, job));
        List<OperationStatus> messages = applications(endpoint.oldestUnexpected(fetch), job);
        list(2, "unexpected, oldest first:", messages, unexpected, message -> lineOf(message, hasRanks, job));
        if (operations.stream()
                .limit(limit)
                .anyMatch(receive -> messages.stream()
                        .limit(limit)
                        .anyMatch(message -> differInTag(receive, message, job != null)))) {
            add(
                    2,
                    "a receive has been waiting beside a message that differs from it in the tag: is one of the tags wrong?");
        }
    }

    /** On the communicators' endpoint, a negative tag is the library's own, which the application cannot have got wrong. */
    private static boolean differInTag(OperationStatus receive, OperationStatus message, boolean isCommunicators) {
        return receive.kind() == OperationStatus.Kind.RECEIVE
                && (!isCommunicators || (receive.tag() >= 0 && message.tag() >= 0))
                && receive.ageSeconds() > 0
                && message.ageSeconds() > 0
                && (receive.peer().isEmpty() || receive.peer().equals(message.peer()))
                && (receive.tagged() != message.tagged() || ((receive.tag() ^ message.tag()) & ~receive.ignore()) != 0);
    }

    private @Nullable JobMXBean jobWith(String address, Function<JobMXBean, String> endpoint) {
        return jobs.stream()
                .filter(job -> endpoint.apply(job).equals(address))
                .findAny()
                .orElse(null);
    }

    private static List<OperationStatus> applications(List<OperationStatus> operations, @Nullable JobMXBean job) {
        return operations.stream()
                .filter(operation -> job == null
                        || (operation.tagged()
                                ? !job.explainTag(operation.tag(), operation.ignore())
                                        .isEmpty()
                                : operation.kind() != OperationStatus.Kind.RECEIVE))
                .toList();
    }

    private static String lineOf(PeerStatus peer, boolean hasRanks) {
        return (peer.index() < 0
                        ? peer.address()
                        : hasRanks ? "rank " + peer.index() : "peer " + peer.index() + " (" + peer.address() + ")")
                + ": sent " + Text.size(peer.bytesSent())
                + (peer.bytesRead() == 0 ? "" : ", and read " + Text.size(peer.bytesRead()) + " of its memory")
                + "; path "
                + peer.path() + ", because " + peer.reason();
    }

    private static String lineOf(OperationStatus operation, boolean hasRanks, @Nullable JobMXBean job) {
        String party = hasRanks && operation.peerIndex() >= 0 ? "rank " + operation.peerIndex() : operation.peerName();
        long ignore = operation.ignore();
        return operation.ageSeconds() + " s: "
                + operation.describe(party, tag -> job != null ? job.explainTag(tag, ignore) : tagText(tag, ignore))
                + ": " + operation.state();
    }

    private static String tagText(long tag, long ignore) {
        return "tag " + tag + (tag >= 0 && tag < 10 ? "" : " (0x" + Long.toHexString(tag) + ")")
                + (ignore == 0 ? "" : ", ignoring 0x" + Long.toHexString(ignore));
    }

    private void describe(StreamsMXBean streams) {
        int open = streams.getOpenStreams();
        add(
                1,
                "streams: " + open + " open, " + streams.getMovedStreams() + " moved, " + streams.getClosedBeforeBusy()
                        + " closed without ever being busy");
        list(
                2,
                "most bytes first:",
                streams.streams(limit),
                open,
                stream -> stream.local() + " to " + stream.remote() + ": written "
                        + Text.size(stream.bytesWritten()) + ", read " + Text.size(stream.bytesRead()) + "; path "
                        + stream.path()
                        + ", because " + stream.reason());
    }
}
