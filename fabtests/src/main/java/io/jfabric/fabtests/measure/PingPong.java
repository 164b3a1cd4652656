package io.jfabric.fabtests.measure;

/** Latency: one message each way. */
final class PingPong implements Workload {
    private final Session session;
    private final boolean client;
    private final boolean verify;
    private long transfer;

    PingPong(Session session, Plan plan, boolean client) {
        this.session = session;
        this.client = client;
        this.verify = plan.verify();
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

    private void roundTrip(long size) {
        session.postReceive(0, size);
        if (client) {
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
            session.outgoing.fill(0, size, transfer++);
        }
        session.send(0, size);
    }

    private void receive(long size) {
        session.awaitReceives();
        if (verify) {
            session.incoming.check(0, size, transfer++);
        }
    }
}
