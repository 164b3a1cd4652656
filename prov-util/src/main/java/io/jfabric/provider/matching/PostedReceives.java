package io.jfabric.provider.matching;

import io.jfabric.provider.operation.Ledger;
import io.jfabric.provider.operation.Operation;
import io.jfabric.provider.operation.Remote;
import org.jspecify.annotations.Nullable;

/**
 * The receives of one kind, tagged or untagged, that wait for a message.
 *
 * <p>Messages mostly come in the order of their receives, so a new receive only joins a line. It moves from there to
 * the {@link ReceiveIndex} when a message first passes it over. Every indexed receive is thus older than all in the
 * line, and each is indexed at most once.
 */
final class PostedReceives {
    private final Ledger ledger;
    private final ReceiveIndex index;
    private int indexed;

    /** A ring of ids. */
    private int[] line = new int[16];

    private int head;
    private int tail;

    PostedReceives(Ledger ledger) {
        this.ledger = ledger;
        this.index = new ReceiveIndex(ledger);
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
        line[tail++ & (line.length - 1)] = receive.id;
    }

    void remove(Operation receive) {
        while (head != tail) {
            addToIndex(nextInLine());
        }
        index.remove(receive);
        indexed--;
    }

    /** Removes and returns the oldest receive that accepts a message, or returns {@code null}. */
    @Nullable
    Operation take(long tag, Remote sender) {
        Operation receive = indexed == 0 ? null : index.take(tag, sender);
        if (receive != null) {
            indexed--;
            return receive;
        }
        if (head == tail) {
            return null;
        }
        receive = nextInLine();
        return receive.accepts(tag, sender) ? receive : passOver(receive, tag, sender);
    }

    private @Nullable Operation passOver(Operation first, long tag, Remote sender) {
        addToIndex(first);
        while (head != tail) {
            Operation receive = nextInLine();
            if (receive.accepts(tag, sender)) {
                return receive;
            }
            addToIndex(receive);
        }
        return null;
    }

    private Operation nextInLine() {
        return ledger.get(line[head++ & (line.length - 1)]);
    }

    private void addToIndex(Operation receive) {
        index.add(receive);
        indexed++;
    }
}
