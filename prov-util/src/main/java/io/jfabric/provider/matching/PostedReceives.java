package io.jfabric.provider.matching;

import io.jfabric.provider.Flags;
import io.jfabric.provider.Operation;
import io.jfabric.provider.operation.OperationPool;
import io.jfabric.provider.operation.PeerState;
import org.jspecify.annotations.Nullable;

/**
 * The receives of one kind, tagged or untagged, that wait for a message.
 *
 * <p>Messages mostly come in the order of their receives, so a new receive only joins a line. It moves from there to
 * the {@link ReceiveIndex} when a message first passes it over. Every indexed receive is thus older than all in the
 * line, and each is indexed at most once. A multi-receive buffer stays until it is removed.
 */
final class PostedReceives {
    // The stages of a waiting receive.
    private static final int IN_LINE = -1;
    private static final int INDEXED = -2;

    private final OperationPool operations;
    private final ReceiveIndex index;
    private int indexed;

    /** A ring of ids. */
    private int[] line = new int[16];

    private int head;
    private int tail;

    PostedReceives(OperationPool operations) {
        this.operations = operations;
        this.index = new ReceiveIndex(operations);
    }

    static boolean holds(Operation operation) {
        return operation.stage == IN_LINE || operation.stage == INDEXED;
    }

    int size() {
        return indexed + tail - head;
    }

    void add(Operation receive) {
        if (tail - head == line.length) {
            int[] longer = new int[2 * line.length];
            for (int at = head; at != tail; at++) {
                longer[at & (longer.length - 1)] = line[at & (line.length - 1)];
            }
            line = longer;
        }
        receive.stage = IN_LINE;
        line[tail++ & (line.length - 1)] = receive.id;
    }

    void remove(Operation receive) {
        while (receive.stage == IN_LINE) {
            addToIndex(nextInLine());
        }
        index.remove(receive);
        indexed--;
        receive.stage = 0;
    }

    @Nullable
    Operation findByContext(long context) {
        while (head != tail) {
            addToIndex(nextInLine());
        }
        return index.findByContext(context);
    }

    /** Removes and returns the oldest receive that accepts a message, or returns {@code null}. */
    @Nullable
    Operation take(long tag, PeerState sender) {
        Operation receive = indexed == 0 ? null : index.find(tag, sender);
        if (receive != null) {
            if (!receive.is(Flags.RELEASE)) {
                remove(receive);
            }
            return receive;
        }
        if (head == tail) {
            return null;
        }
        receive = nextInLine();
        return receive.accepts(tag, sender) && !receive.is(Flags.RELEASE) ? receive : passOver(receive, tag, sender);
    }

    private @Nullable Operation passOver(Operation first, long tag, PeerState sender) {
        for (Operation receive = first; ; receive = nextInLine()) {
            boolean accepts = receive.accepts(tag, sender);
            if (!accepts || receive.is(Flags.RELEASE)) {
                addToIndex(receive);
            }
            if (accepts || head == tail) {
                return accepts ? receive : null;
            }
        }
    }

    private Operation nextInLine() {
        return operations.get(line[head++ & (line.length - 1)]);
    }

    private void addToIndex(Operation receive) {
        receive.stage = INDEXED;
        index.add(receive);
        indexed++;
    }
}
