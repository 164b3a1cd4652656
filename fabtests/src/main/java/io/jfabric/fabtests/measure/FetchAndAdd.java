package io.jfabric.fabtests.measure;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import io.jfabric.fabtests.control.TestFailure;

/** Latency of atomics: the client adds to a word of the server's, and waits for its former value. */
final class FetchAndAdd implements Workload {
    private final Session session;
    private final Accessor accessor;
    private final boolean client;
    private final boolean verify;

    /** Both sides' buffers start with the same bytes. */
    private long expected;

    FetchAndAdd(Session session, Accessor accessor, Plan plan, boolean client) {
        this.session = session;
        this.accessor = accessor;
        this.client = client;
        verify = plan.verify();
        expected = word();
    }

    @Override
    public long run(long size, long iterations) {
        if (!client) {
            session.awaitSignal();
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
        accessor.postFetchAndAdd();
        session.awaitSends();
        if (verify && word() != expected++) {
            throw new TestFailure("wrong data: an atomic fetched " + word() + ", not " + (expected - 1));
        }
    }

    private long word() {
        return session.incoming.view(0, Long.BYTES).get(JAVA_LONG_UNALIGNED, 0);
    }
}
