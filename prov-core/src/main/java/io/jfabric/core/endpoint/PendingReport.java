package io.jfabric.core.endpoint;

import io.jfabric.Endpoint;
import io.jfabric.Statistics;
import io.jfabric.core.Flags;
import io.jfabric.core.matching.Matcher;
import io.jfabric.core.operation.Ages;
import io.jfabric.core.operation.DefaultPeerState;
import io.jfabric.core.operation.OperationPool;
import io.jfabric.core.operation.PooledOperation;
import io.jfabric.management.OperationStatus;
import io.jfabric.management.OperationStatus.Kind;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.LongFunction;

/** Describes what an endpoint waits for. It only reads the endpoint, so it needs no guard. */
final class PendingReport {
    /** Of each list of a dump, since the oldest entries are those that explain a hang. */
    private static final int MAX_LINES = 100;

    private final OperationPool operations;
    private final Matcher matcher;
    private final Ages posts = new Ages();
    private final Ages arrivals = new Ages();

    PendingReport(OperationPool operations, Matcher matcher) {
        this.operations = operations;
        this.matcher = matcher;
    }

    void tick() {
        long nextPost = operations.nextSequence();
        long nextArrival = matcher.nextArrival();
        long now = System.nanoTime();
        posts.sample(now, nextPost);
        arrivals.sample(now, nextArrival);
    }

    List<OperationStatus> operations(int limit) {
        return operations.oldest(limit).stream().map(this::statusOf).toList();
    }

    List<OperationStatus> unexpected(int limit) {
        return matcher.oldestUnexpected(limit).stream()
                .map(message -> message.status(arrival -> arrivals.secondsOf(arrival, System.nanoTime())))
                .toList();
    }

    /** Returns the text of {@link Endpoint#dump}. */
    String dump(Endpoint endpoint, LongFunction<String> tags) {
        Statistics statistics = endpoint.statistics();
        StringJoiner text = new StringJoiner("\n  ").add(endpoint + ": " + statistics);
        for (OperationStatus operation : operations(MAX_LINES)) {
            text.add(operation.describe(operation.peerName(), tags)
                    + (operation.ignore() != 0 ? ", ignoring 0x" + Long.toHexString(operation.ignore()) : "")
                    + ", context " + operation.context() + ": " + operation.state());
        }
        addRest(text, statistics.pendingOperations());
        unexpected(MAX_LINES).forEach(message -> text.add(message.describe(message.peerName(), tags)));
        addRest(text, statistics.unexpectedMessages());
        return text.toString();
    }

    private static void addRest(StringJoiner text, long total) {
        if (total > MAX_LINES) {
            text.add("and " + (total - MAX_LINES) + " more");
        }
    }

    private OperationStatus statusOf(PooledOperation operation) {
        DefaultPeerState peer = operation.peer;
        long room = operation.isPlain() ? operation.capacity : operation.buffers.byteSize();
        return new OperationStatus(
                kindOf(operation),
                operation.is(Flags.RECEIVE) ? room : operation.messageSize,
                peer == null ? "" : peer.toString(),
                peer == null ? -1 : peer.index(),
                operation.is(Flags.TAGGED),
                operation.tag,
                operation.ignore,
                operation.context,
                stateOf(operation),
                posts.secondsOf(operation.sequence, System.nanoTime()));
    }

    private static Kind kindOf(PooledOperation operation) {
        if ((operation.flags & Flags.ACCESS) == 0) {
            return operation.is(Flags.SEND) ? Kind.SEND : Kind.RECEIVE;
        }
        return operation.is(Flags.ATOMIC) ? Kind.ATOMIC : operation.is(Flags.READ) ? Kind.READ : Kind.WRITE;
    }

    private static String stateOf(PooledOperation operation) {
        if (operation.is(Flags.RECEIVE)) {
            return operation.isUnmatched() ? "no message has matched" : "matched, and waits for the bytes";
        }
        return operation.stage == PooledOperation.HELD
                ? "behind a fence"
                : operation.is(Flags.SEND) ? "waits for the peer to receive or poll" : "waits for the peer to poll";
    }
}
