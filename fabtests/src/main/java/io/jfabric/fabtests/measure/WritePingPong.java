package io.jfabric.fabtests.measure;

/** Latency of RMA: one write each way. The target watches its last byte, or waits for its entry if it has data. */
final class WritePingPong implements Workload {
    private static final long STRAGGLER_NANOS = 5_000_000_000L;

    private final Session session;
    private final Accessor accessor;
    private final boolean client;
    private final boolean verify;
    private final boolean withData;
    private long transfer;
    private long notices;

    WritePingPong(Session session, Accessor accessor, Plan plan, boolean client) {
        this.session = session;
        this.accessor = accessor;
        this.client = client;
        verify = plan.verify();
        withData = plan.operation() == RmaOperation.WRITEDATA;
    }

    @Override
    public long run(long size, long iterations) {
        if (!withData) {
            session.incoming.fill(size - 1, 1, transfer - 1); // or what another size has left might pass for a write
        }
        if (client) {
            session.awaitSignal();
        } else {
            session.signal();
        }
        session.laps.start();
        for (long left = iterations; left > 0; left--) {
            if (client) {
                write(size);
            }
            awaitWrite(size);
            if (!client) {
                write(size);
            }
            session.laps.end(2);
        }
        session.awaitSends();
        return 2 * iterations;
    }

    private void write(long size) {
        session.awaitSends();
        if (verify) {
            session.outgoing.fill(0, size, transfer);
        }
        if (!withData) {
            session.outgoing.fill(size - 1, 1, transfer);
        }
        transfer++;
        accessor.post(0, size);
    }

    private void awaitWrite(long size) {
        notices += withData ? 1 : 0;
        while (withData ? session.remoteWrites < notices : !session.incoming.holds(size - 1, 1, transfer)) {
            session.poll();
        }
        if (verify) {
            check(withData ? size : size - 1);
        }
        transfer++;
    }

    /** The last byte of a write need not land last. */
    private void check(long size) {
        long start = System.nanoTime();
        while (!withData && !session.incoming.holds(0, size, transfer) && System.nanoTime() - start < STRAGGLER_NANOS) {
            session.poll();
        }
        session.incoming.check(0, size, transfer);
    }
}
