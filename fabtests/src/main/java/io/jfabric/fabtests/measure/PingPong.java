package io.jfabric.fabtests.measure;

/** Latency: one message each way. */
final class PingPong implements Workload {
    private final Session session;
    private final Buffer outgoing;
    private final Buffer incoming;
    private boolean verify;
    private long transfer;

    PingPong(Session session, long bytes) {
        this.session = session;
        outgoing = session.allocate(bytes);
        incoming = session.allocate(bytes);
        verify = session.plan.verify();
    }

    @Override
    public long run(long size, long iterations) {
        session.laps.start();
        for (long left = iterations; left > 0; left--) {
            roundTrip(size);
            session.laps.end(2);
        }
        session.awaitSends();
        return 2 * iterations;
    }

    /** libfabric fills its buffer only after the warm-ups. */
    @Override
    public void warmUpWithLibfabric(long size, long iterations) {
        outgoing.fill(0, size, 0);
        verify = false;
        run(size, iterations);
        verify = session.plan.verify();
    }

    private void roundTrip(long size) {
        session.postReceive(incoming.memory, 0, incoming.memory.byteSize(), size);
        if (session.client) {
            send(size);
            receive(size);
        } else {
            receive(size);
            send(size);
        }
    }

    private void send(long size) {
        session.awaitSends();
        if (verify) {
            outgoing.fill(0, size, transfer++);
        }
        session.send(outgoing.memory, 0, size);
    }

    private void receive(long size) {
        session.awaitReceives();
        if (verify) {
            incoming.check(0, size, transfer++);
        }
    }
}
