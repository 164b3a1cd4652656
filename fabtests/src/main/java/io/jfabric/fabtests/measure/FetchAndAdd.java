package io.jfabric.fabtests.measure;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.jfabric.AtomicOperator;
import io.jfabric.Datatype;
import io.jfabric.Memory;
import io.jfabric.fabtests.control.TestFailure;

/** Latency of atomics: the client adds to a word of the server's, and waits for its former value. */
final class FetchAndAdd implements Workload {
    private final Session session;
    private final Accessor accessor;

    private final boolean verify;

    /** Both sides' buffers start with the same bytes. */
    private long expected;

    FetchAndAdd(Accessor accessor) {
        this.accessor = accessor;
        session = accessor.session;
        verify = session.plan.verify();
        expected = word();
    }

    @Override
    public long run(long size, long iterations) {
        if (!session.client) {
            session.awaitControl();
            return iterations;
        }
        session.laps.start();
        for (long left = iterations; left > 0; left--) {
            addOne();
            session.laps.end(1);
        }
        session.signal();
        return iterations;
    }

    private void addOne() {
        Memory former = accessor.incoming.memory;
        while (!session.endpoint.tryFetchAtomic(
                session.peer(), accessor.region, 0, Datatype.UINT64, AtomicOperator.SUM, 1, former, 0, Long.BYTES)) {
            session.poll();
        }
        session.pendingSends++;
        session.awaitSends();
        if (verify && word() != expected++) {
            throw new TestFailure("wrong data: an atomic fetched " + word() + ", not " + (expected - 1));
        }
    }

    private long word() {
        return accessor.incoming.view(0, Long.BYTES).get(JAVA_LONG_UNALIGNED, 0);
    }
}
