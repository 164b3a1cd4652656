package io.jfabric.fabtests.measure;

/** Rate and bandwidth: the client sends messages. The server acknowledges each full window, and then the rest, even if that is empty. */
final class MessageStream implements Workload {
    private final Session session;
    private final Buffer buffer;
    private final boolean verify;
    private long transfer;
    private int count;

    MessageStream(Session session, long bytes) {
        this.session = session;
        buffer = session.allocate(bytes);
        verify = session.plan.verify();
    }

    @Override
    public long run(long size, long iterations) {
        session.laps.start();
        post(size, iterations);
        endWindow(size);
        return iterations;
    }

    /** libfabric's first timed window goes on from its warm-ups. */
    @Override
    public void warmUpWithLibfabric(long size, long iterations) {
        post(size, iterations);
    }

    private void post(long size, long iterations) {
        int window = session.plan.windowAt(size);
        for (long left = iterations; left > 0; left--) {
            long offset = verify ? count * size : 0;
            if (session.client) {
                send(offset, size);
            } else {
                session.postReceive(buffer.memory, offset, size, size);
            }
            if (++count == window) {
                endWindow(size);
            }
        }
    }

    private void send(long offset, long size) {
        if (verify) {
            buffer.fill(offset, size, transfer++);
        }
        session.send(buffer.memory, offset, size);
    }

    private void endWindow(long size) {
        if (session.client) {
            session.awaitControl();
            session.awaitSends();
        } else {
            session.awaitReceives();
            for (int i = 0; i < count && verify; i++) {
                buffer.check(i * size, size, transfer++);
            }
            session.acknowledge();
        }
        session.laps.end(count);
        count = 0;
    }
}
