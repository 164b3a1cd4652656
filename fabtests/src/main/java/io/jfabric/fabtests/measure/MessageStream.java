package io.jfabric.fabtests.measure;

/** Rate and bandwidth: the client sends a window of messages, and waits for the server's one-byte acknowledgement. */
final class MessageStream implements Workload {
    private final Session session;
    private final Plan plan;
    private final boolean client;
    private long transfer;

    MessageStream(Session session, Plan plan, boolean client) {
        this.session = session;
        this.plan = plan;
        this.client = client;
    }

    @Override
    public long run(long size, long iterations) {
        int window = plan.verify() ? plan.buffersAt(size) : plan.window();
        session.laps.start();
        for (long left = iterations; left > 0; left -= window) {
            int count = (int) Math.min(left, window);
            if (client) {
                sendWindow(size, count);
            } else {
                receiveWindow(size, count);
            }
            session.laps.end(count);
        }
        return iterations;
    }

    private void sendWindow(long size, int count) {
        long stride = plan.verify() ? size : 0;
        session.postReceive(0, 1);
        for (int i = 0; i < count; i++) {
            if (plan.verify()) {
                session.outgoing.fill(i * stride, size, transfer++);
            }
            session.send(i * stride, size);
        }
        session.awaitSends();
        session.awaitReceives();
    }

    private void receiveWindow(long size, int count) {
        long stride = plan.verify() ? size : 0;
        for (int i = 0; i < count; i++) {
            session.postReceive(i * stride, size);
        }
        session.awaitReceives();
        for (int i = 0; i < count && plan.verify(); i++) {
            session.incoming.check(i * stride, size, transfer++);
        }
        session.send(0, 1);
        session.awaitSends();
    }
}
