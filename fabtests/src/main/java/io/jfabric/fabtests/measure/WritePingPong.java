package io.jfabric.fabtests.measure;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

/** Latency of RMA: one write each way. The target watches its last byte, or waits for its entry if it has data. */
final class WritePingPong implements Workload {
    private static final long STRAGGLER_NANOS = 5_000_000_000L;

    private final Session session;
    private final Accessor accessor;

    private final boolean verify;
    private final boolean withData;
    private long transfer;
    private long notices;

    WritePingPong(Accessor accessor) {
        this.accessor = accessor;
        session = accessor.session;
        verify = session.plan.verify();
        withData = session.plan.operation() == RmaOperation.WRITEDATA;
    }

    @Override
    public long run(long size, long iterations) {
        if (!withData) {
            accessor.incoming.setByte(
                    size - 1, (byte) (transfer - 1)); // or what another size has left might pass for a write
        }
        if (session.client) {
            session.awaitControl();
        } else {
            session.signal();
        }
        session.laps.start();
        for (long left = iterations; left > 0; left--) {
            if (session.client) {
                write(size);
            }
            awaitWrite(size);
            if (!session.client) {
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
            accessor.outgoing.fill(0, withData ? size : size - 1, transfer);
        }
        if (!withData) {
            accessor.outgoing.setByte(size - 1, (byte) transfer);
        }
        transfer++;
        accessor.post(0, 0, size);
    }

    private void awaitWrite(long size) {
        notices += withData ? 1 : 0;
        while (withData
                ? session.remoteWrites < notices
                : accessor.incoming.view(size - 1, 1).get(JAVA_BYTE, size - 1) != (byte) transfer) {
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
        while (!withData
                && accessor.incoming.mismatch(0, size, transfer) >= 0
                && System.nanoTime() - start < STRAGGLER_NANOS) {
            session.poll();
        }
        accessor.incoming.check(0, size, transfer);
    }
}
