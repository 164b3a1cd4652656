package io.jfabric.shm.send;

import static java.util.Objects.requireNonNull;

import io.jfabric.core.Copy;
import io.jfabric.core.Failures;
import io.jfabric.core.Flags;
import io.jfabric.core.Operation;
import io.jfabric.core.Verdict;
import io.jfabric.hmem.IoCursor;
import io.jfabric.os.Window;
import io.jfabric.shm.layout.AccessRecord;
import io.jfabric.shm.layout.ShmLink;
import io.jfabric.shm.ring.RingWriter;
import io.jfabric.spi.Failure;
import org.jspecify.annotations.Nullable;

/** The records whose operations go on once the receiver has finished with them. The ring keeps them until then. */
final class Receipts {
    /** A record that has no answer, and ends its operation. */
    static final int PLAIN = 0;

    /** A record of an access that has more. */
    static final int PART = 1;

    /** The last record of an access. */
    static final int LAST = 2;

    /** The only record of a read, which is finished with as soon as it has its answer. */
    static final int PLAIN_READ = 3;

    /** A run of records in a row, each of which is an injected write that has no operation. */
    private static final int INJECTS = 4;

    private static final int MASK = ShmLink.REQUESTS.slotCount() - 1;

    // The words of an entry.
    private static final int POSITION = 0;
    private static final int PURPOSE = 1;
    private static final int OPERATION = 2;
    private static final int RESULTS = 3;
    private static final int LENGTH = 4;
    private static final int WORDS = 5;

    private final RingWriter ring;
    private final ShmRoute route;

    /** A ring of entries, which a link that carries only small messages never makes. */
    private long[] entries = {};

    private int head;
    private int size;
    private int accessEntries;

    /** Where the length of the last entry is, if that is a run; and the position at which the run would go on. */
    private int runLength;

    private long runEnd = -1;

    Receipts(RingWriter ring, ShmRoute route) {
        this.ring = ring;
        this.route = route;
    }

    /** Takes the memory that receipts need, before their records are published. */
    void reserve() {
        if (entries.length == 0) {
            entries = new long[(MASK + 1) * WORDS];
        }
    }

    /** Tells whether the target has yet to run an access that has been sent. */
    boolean hasAccesses() {
        return accessEntries > 0;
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
        int entry = append(purpose);
        entries[entry + OPERATION] = operation.id;
        entries[entry + RESULTS] = results;
        entries[entry + LENGTH] = resultLength;
    }

    /** Waits for the injected write that has just been published. */
    void expectInject() {
        long end = ring.position();
        if (runEnd == end - 1) {
            entries[runLength]++;
        } else {
            runLength = append(INJECTS) + LENGTH;
            entries[runLength] = 1;
            route.countIn();
        }
        runEnd = end;
    }

    private int append(int purpose) {
        reserve();
        int entry = ((head + size) & MASK) * WORDS;
        entries[entry + POSITION] = ring.position() - 1;
        entries[entry + PURPOSE] = purpose;
        accessEntries += purpose == PLAIN ? 0 : 1;
        if (size++ == 0) {
            ring.keepFrom(ring.position() - 1);
        }
        return entry;
    }

    /** Acts on the records that the receiver has finished with, and returns their number. */
    int collect() {
        int count = 0;
        for (long finished = 0; size > 0; count++) {
            int entry = (head & MASK) * WORDS;
            long position = entries[entry + POSITION];
            int purpose = (int) entries[entry + PURPOSE];
            if (purpose == PLAIN_READ) {
                long first = ring.firstOf(position);
                if (!AccessRecord.isAnswered(first)) {
                    break;
                }
                endRead(entry, AccessRecord.answer(first));
                continue;
            }
            if (finished <= position && (finished = ring.readerPosition()) <= position) {
                break;
            }
            if (purpose == INJECTS) {
                settleRun(entry, Math.min(entries[entry + LENGTH], finished - position), null);
            } else {
                remove(purpose);
                settle(entry, purpose, route.operation((int) entries[entry + OPERATION]));
            }
        }
        if (count > 0) {
            ring.keepFrom(size == 0 ? Long.MAX_VALUE : entries[(head & MASK) * WORDS + POSITION]);
        }
        return count;
    }

    private void endRead(int entry, int answer) {
        remove(PLAIN_READ);
        Operation read = route.operation((int) entries[entry + OPERATION]);
        route.end(
                read,
                answer == 0
                        ? Failures.ofCopy(
                                Copy.FILL,
                                read.buffers,
                                Window.MEMORY,
                                Window.bounded(entries[entry + RESULTS]),
                                read.messageSize)
                        : Verdict.of(answer).failure());
    }

    private void remove(int purpose) {
        head = --size == 0 ? 0 : head + 1;
        accessEntries -= purpose == PLAIN ? 0 : 1;
        runEnd = size == 0 ? -1 : runEnd;
    }

    /** Ends the first writes of the first entry's run, with a failure or else as the target has answered. */
    private void settleRun(int entry, long count, @Nullable Failure failure) {
        long first = entries[entry + POSITION];
        int successes = 0;
        for (int i = 0; i < (int) count; i++) {
            int answer = AccessRecord.answer(ring.firstOf(first + i));
            if (failure == null && answer == 0) {
                successes++;
            } else {
                route.failInject(
                        failure != null
                                ? failure
                                : requireNonNull(Verdict.of(answer).failure()));
            }
        }
        route.endInjects(successes);
        entries[entry + POSITION] += count;
        entries[entry + LENGTH] -= count;
        if (entries[entry + LENGTH] == 0) {
            remove(INJECTS);
            route.countOut();
        }
    }

    /** Fails the injected writes that are left when the link ends. The operations are the route's to fail. */
    void failInjects(Failure failure) {
        while (size > 0) {
            int entry = (head & MASK) * WORDS;
            if (entries[entry + PURPOSE] == INJECTS) {
                settleRun(entry, entries[entry + LENGTH], failure);
            } else {
                remove((int) entries[entry + PURPOSE]);
            }
        }
    }

    private void settle(int entry, int purpose, Operation operation) {
        int answer = purpose == PLAIN ? 0 : AccessRecord.answer(ring.firstOf(entries[entry + POSITION]));

        if (answer != 0 && operation.failure == null) {
            operation.failure = Verdict.of(answer).failure();
        }
        if (entries[entry + LENGTH] > 0 && operation.failure == null) {
            IoCursor target = operation.is(Flags.ATOMIC) ? operation.oneSided().results : operation.buffers;
            operation.failure = Failures.ofCopy(
                    Copy.WRITE, target, Window.MEMORY, entries[entry + RESULTS], entries[entry + LENGTH]);
        }
        if (purpose != PART) {
            route.end(operation, operation.failure);
        }
    }
}
