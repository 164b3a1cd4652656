package io.jfabric.core.matching;

import static java.util.Objects.requireNonNull;

import io.jfabric.core.operation.DefaultPeerState;
import io.jfabric.core.operation.OperationPool;
import io.jfabric.core.operation.PooledOperation;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The receives of one kind, tagged or untagged, that wait for a message.
 *
 * <p>Messages mostly come in the order of their receives, so a new receive only joins a line. It moves from there to
 * the {@link ReceiveIndex} when a message first passes it over. Every indexed receive is thus older than all in the
 * line, and each is indexed at most once.
 *
 * <p>The line is a ring. A receive that ends on the short path stays in its place there, and becomes a spare for the
 * receive that has that place in the next lap. So the short path neither takes from the pool nor gives to it.
 */
final class PostedReceives {
    private final OperationPool operations;
    private final ReceiveIndex index;
    private int indexed;

    private @Nullable PooledOperation[] line = new PooledOperation[16];
    private int head;
    private int tail;

    /** The places between the head and the tail where no receive waits. The head is never one. */
    private int gaps;

    /** The places of the ring that are not empty. */
    private int occupied;

    PostedReceives(OperationPool operations) {
        this.operations = operations;
        this.index = new ReceiveIndex(operations);
    }

    int size() {
        return indexed + tail - head - gaps;
    }

    /** Returns the number of receives that have ended, and stay in the ring. */
    int endedCount() {
        return occupied - (tail - head - gaps);
    }

    private @Nullable PooledOperation at(int position) {
        return line[position & (line.length - 1)];
    }

    /** Puts the spare in the next place in line, for the caller to open; or returns {@code null} if there is none. */
    @Nullable
    PooledOperation tryAddSpare() {
        PooledOperation spare = at(tail);
        if (spare == null || !spare.isSpare()) {
            return null;
        }
        spare.stage = PooledOperation.IN_LINE;
        tail++;
        return spare;
    }

    /** Makes room, so that the next {@link #add} needs no memory. */
    void reserve() {
        if (!isReusable(at(tail))) {
            makeRoom();
        }
    }

    /** Steps over the places whose receives handlers still have. */
    private void makeRoom() {
        for (int steps = 0; steps < line.length && tail - head < line.length; steps++) {
            if (isReusable(at(tail))) {
                return;
            }
            if (head == tail++) {
                head++;
            } else {
                gaps++;
            }
        }
        rebuild();
    }

    private static boolean isReusable(@Nullable PooledOperation place) {
        return place == null || place.isSpare();
    }

    private static boolean isWaiting(@Nullable PooledOperation place) {
        return place != null && place.stage == PooledOperation.IN_LINE;
    }

    /** Closes the gaps, in a ring that is at least half empty. The receives that handlers have go to its end. */
    private void rebuild() {
        long taken = Stream.of(line).filter(place -> !isReusable(place)).count();
        @Nullable
        PooledOperation[] fresh = new PooledOperation[2 * taken <= line.length ? line.length : 2 * line.length];
        int waiting = 0;
        int ended = fresh.length;
        for (int position = head; position != head + line.length; position++) {
            PooledOperation receive = at(position);
            if (receive != null && isWaiting(receive)) {
                receive.place = waiting;
                fresh[waiting++] = receive;
            } else if (receive != null && receive.isSpare()) {
                operations.abandon(receive);
                occupied--;
            } else if (receive != null) {
                receive.place = --ended;
                fresh[ended] = receive;
            }
        }
        line = fresh;
        head = 0;
        tail = waiting;
        gaps = 0;
    }

    /** Adds a receive that comes from the pool. */
    void add(PooledOperation receive) {
        PooledOperation spare = at(tail);
        if (spare == null) {
            occupied++;
        } else {
            operations.abandon(spare);
        }
        receive.stage = PooledOperation.IN_LINE;
        receive.place = tail++ & (line.length - 1);
        line[receive.place] = receive;
    }

    /** Removes a receive, whose stage the caller then sets. */
    void remove(PooledOperation receive) {
        if (receive.stage == PooledOperation.INDEXED) {
            index.remove(receive);
            indexed--;
        } else {
            leaveLine(receive);
        }
    }

    private void leaveLine(PooledOperation receive) {
        line[receive.place] = null;
        occupied--;
        if (receive.place == (head & (line.length - 1))) {
            advance();
        } else {
            gaps++;
        }
    }

    /** Moves past the first receive in line. Unless it has been removed, it keeps its place in the ring. */
    void advance() {
        head++;
        while (gaps > 0 && !isWaiting(at(head))) {
            head++;
            gaps--;
        }
    }

    @Nullable
    PooledOperation findByContext(long context) {
        while (head != tail) {
            passOver(firstInLine());
        }
        return index.findByContext(context);
    }

    /** Does what {@link #find} does, but returns {@code null} for any receive other than the first in line. */
    @Nullable
    PooledOperation findInLine(long tag, DefaultPeerState sender) {
        PooledOperation first = at(head);
        return first != null
                        && isWaiting(first)
                        && first.accepts(tag, sender)
                        && (indexed == 0 || index.find(tag, sender) == null)
                ? first
                : null;
    }

    /** Returns the oldest receive that accepts a message, or {@code null}. It stays until it is removed. */
    @Nullable
    PooledOperation find(long tag, DefaultPeerState sender) {
        PooledOperation receive = indexed == 0 ? null : index.find(tag, sender);
        while (receive == null && head != tail) {
            PooledOperation first = firstInLine();
            if (first.accepts(tag, sender)) {
                return first;
            }
            passOver(first);
        }
        return receive;
    }

    private PooledOperation firstInLine() {
        return requireNonNull(at(head));
    }

    private void passOver(PooledOperation first) {
        index.add(first);
        first.stage = PooledOperation.INDEXED;
        indexed++;
        leaveLine(first);
    }

    /** Lets go of the ring, when the endpoint closes. */
    void clear() {
        Arrays.fill(line, null);
    }
}
