package io.jfabric.core.endpoint;

import io.jfabric.Endpoint;
import io.jfabric.core.Flags;
import io.jfabric.core.matching.Matcher;
import io.jfabric.core.operation.OperationPool;
import io.jfabric.core.operation.PooledOperation;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;

/** The text of {@link Endpoint#dump}. */
final class PendingReport {
    /** Of each list, since the oldest entries are those that explain a hang. */
    private static final int MAX_LINES = 100;

    private PendingReport() {}

    static String of(Endpoint endpoint, OperationPool operations, Matcher matcher) {
        StringJoiner text = new StringJoiner("\n  ").add(endpoint + ": " + endpoint.statistics());
        list(text, operations.pending(), PendingReport::describe);
        list(text, matcher.unexpected(), Object::toString);
        return text.toString();
    }

    private static <T> void list(StringJoiner text, List<T> entries, Function<T, String> describer) {
        entries.stream().limit(MAX_LINES).map(describer).forEach(text::add);
        if (entries.size() > MAX_LINES) {
            text.add("and " + (entries.size() - MAX_LINES) + " more");
        }
    }

    private static String describe(PooledOperation operation) {
        String party = operation.peer == null ? "anyone" : operation.peer.name();
        String what = operation.is(Flags.RECEIVE)
                ? "receive of " + (operation.isPlain() ? operation.capacity : operation.buffers.byteSize())
                        + " bytes from "
                : kindOf(operation) + " of " + operation.messageSize + " bytes to ";
        return what + party
                + (operation.is(Flags.TAGGED) ? ", tag 0x" + Long.toHexString(operation.tag) : "")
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
