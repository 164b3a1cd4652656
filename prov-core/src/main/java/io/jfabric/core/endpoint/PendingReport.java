package io.jfabric.core.endpoint;

import io.jfabric.Endpoint;
import io.jfabric.Statistics;
import io.jfabric.core.Flags;
import io.jfabric.core.matching.Matcher;
import io.jfabric.core.operation.OperationPool;
import io.jfabric.core.operation.PooledOperation;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.LongFunction;

/** The text of {@link Endpoint#dump}. */
final class PendingReport {
    /** Of each list, since the oldest entries are those that explain a hang. */
    private static final int MAX_LINES = 100;

    private PendingReport() {}

    static String of(LongFunction<String> tags, Endpoint endpoint, OperationPool operations, Matcher matcher) {
        Statistics statistics = endpoint.statistics();
        StringJoiner text = new StringJoiner("\n  ").add(endpoint + ": " + statistics);
        List<PooledOperation> pending = operations.pending();
        list(
                text,
                pending.stream()
                        .limit(MAX_LINES)
                        .map(operation -> describe(operation, tags))
                        .toList(),
                pending.size());
        list(text, matcher.describeUnexpected(tags, MAX_LINES), statistics.unexpectedMessages());
        return text.toString();
    }

    private static void list(StringJoiner text, List<String> lines, long total) {
        lines.forEach(text::add);
        if (total > MAX_LINES) {
            text.add("and " + (total - MAX_LINES) + " more");
        }
    }

    private static String describe(PooledOperation operation, LongFunction<String> tags) {
        String party = operation.peer == null ? "anyone" : operation.peer.name();
        String what = operation.is(Flags.RECEIVE)
                ? "receive of " + (operation.isPlain() ? operation.capacity : operation.buffers.byteSize())
                        + " bytes from "
                : kindOf(operation) + " of " + operation.messageSize + " bytes to ";
        return what + party
                + (operation.is(Flags.TAGGED) ? ", " + tags.apply(operation.tag) : "")
                + (operation.ignore != 0 ? ", ignoring 0x" + Long.toHexString(operation.ignore) : "")
                + ", context " + operation.context + ": " + stateOf(operation);
    }

    private static String kindOf(PooledOperation operation) {
        return operation.is(Flags.SEND)
                ? "send"
                : operation.is(Flags.ATOMIC) ? "atomic" : operation.is(Flags.READ) ? "read" : "write";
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
