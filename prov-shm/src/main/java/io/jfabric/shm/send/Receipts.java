package io.jfabric.shm.send;

import static java.util.Objects.requireNonNull;

import io.jfabric.hmem.IoCursor;
import io.jfabric.os.Window;
import io.jfabric.provider.Failure;
import io.jfabric.provider.Flags;
import io.jfabric.provider.Operation;
import io.jfabric.provider.Verdict;
import io.jfabric.provider.operation.OperationPool;
import io.jfabric.shm.layout.AccessRecord;
import io.jfabric.shm.layout.Link;
import io.jfabric.shm.ring.RingWriter;
import org.jspecify.annotations.Nullable;

/** The records whose operations go on once the receiver has finished with them. The ring keeps them until then. */
final class Receipts {
    /** A record that has no answer, and ends its operation. */
    static final int PLAIN = 0;

    /** The offer of a write, which is still first in its route's backlog. */
    static final int OFFER = 1;

    /** A record of an access that has more. */
    static final int PART = 2;

    /** The last record of an access. */
    static final int LAST = 3;

    /** The only record of a write that has no operation. */
    private static final int INJECT = 4;

    private static final int MASK = Link.REQUESTS.slotCount() - 1;

    private final RingWriter ring;
    private final OperationPool operations;
    private final ShmRoute route;

    /** A ring of entries, which are made as they are needed. */
    private final @Nullable Entry[] entries = new Entry[MASK + 1];

    private int head;
    private int size;
    private int accessRecords;

    private static final class Entry {
        long position;
        int operation;
        int purpose;
        long results;
        int resultLength;
    }

    Receipts(RingWriter ring, OperationPool operations, ShmRoute route) {
        this.ring = ring;
        this.operations = operations;
        this.route = route;
    }

    /** Tells whether the target has yet to run an access that has been sent. */
    boolean hasAccesses() {
        return accessRecords > 0;
    }

    /** Ends an operation whose last record has just been published, now or when its completion level is reached. */
    void endAtLevel(Operation operation, @Nullable Failure failure) {
        if (failure == null && operation.is(Flags.DELIVERY)) {
            operation.stage = Stage.SENT;
            expect(operation, PLAIN, 0, 0);
        } else {
            route.end(operation, failure);
        }
    }

    /** Waits for the record that has just been published, in which the target may leave results. */
    void expect(Operation operation, int purpose, long results, int resultLength) {
        Entry entry = append(purpose);
        entry.operation = operation.id;
        entry.results = results;
        entry.resultLength = resultLength;
    }

    /** Waits for the injected write that has just been published. */
    void expectInject() {
        var _ = append(INJECT);
    }

    private Entry append(int purpose) {
        int slot = (head + size) & MASK;
        Entry entry = entries[slot];
        if (entry == null) {
            entry = new Entry();
            entries[slot] = entry;
        }
        entry.position = ring.position() - 1;
        entry.purpose = purpose;
        accessRecords += purpose == PLAIN ? 0 : 1;
        if (size++ == 0) {
            ring.keepFrom(entry.position);
        }
        return entry;
    }

    /** Acts on the records that the receiver has finished with, and returns their number. */
    int collect() {
        if (size == 0) {
            return 0;
        }
        long finished = ring.readerPosition();
        int count = 0;
        for (; size > 0 && first().position < finished; count++) {
            Entry entry = first();
            head = --size == 0 ? 0 : head + 1;
            accessRecords -= entry.purpose == PLAIN ? 0 : 1;
            if (entry.purpose == INJECT) {
                route.endInject(Verdict.of(AccessRecord.answer(ring.firstOf(entry.position)))
                        .failure());
            } else {
                settle(entry, operations.get(entry.operation));
            }
        }
        ring.keepFrom(size == 0 ? Long.MAX_VALUE : first().position);
        return count;
    }

    private Entry first() {
        return requireNonNull(entries[head & MASK]);
    }

    private void settle(Entry entry, Operation operation) {
        int answer = entry.purpose == PLAIN ? 0 : AccessRecord.answer(ring.firstOf(entry.position));
        if (entry.purpose == OFFER) {
            settleOffer(operation, answer);
            return;
        }
        if (answer != 0 && operation.failure == null) {
            operation.failure = Verdict.of(answer).failure();
        }
        if (entry.resultLength > 0 && operation.failure == null) {
            copyResults(entry, operation);
        }
        if (entry.purpose != PART) {
            route.end(operation, operation.failure);
        }
    }

    private void settleOffer(Operation write, int answer) {
        if (answer == AccessRecord.SEND_THE_BYTES) {
            write.stage = Stage.CONTINUING;
        } else {
            route.endFirst(write.buffers.isAlive() ? Verdict.of(answer).failure() : OutboundLink.FREED);
        }
    }

    private static void copyResults(Entry entry, Operation operation) {
        IoCursor target = operation.is(Flags.ATOMIC) ? operation.oneSided().results : operation.buffers;
        try {
            target.write(Window.MEMORY, entry.results, entry.resultLength);
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            operation.failure = Failure.ofBuffer(e);
        }
    }
}
