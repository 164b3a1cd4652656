package io.jfabric.fabtests.measure;

import io.jfabric.fabtests.control.TestFailure;

/** Rate and bandwidth of RMA: the client posts a window and waits for its completions. The server confirms the end. */
final class AccessStream implements Workload {
    private final Session session;
    private final Accessor accessor;
    private final Plan plan;
    private final boolean client;
    private long transfer;
    private long notices;

    AccessStream(Session session, Accessor accessor, Plan plan, boolean client) {
        this.session = session;
        this.accessor = accessor;
        this.plan = plan;
        this.client = client;
    }

    @Override
    public long run(long size, long iterations) {
        if (plan.verify()) {
            for (long left = iterations; left > 0; left -= plan.buffersAt(size)) {
                checkedWindow(size, (int) Math.min(left, plan.buffersAt(size)));
            }
        } else {
            for (long left = iterations; client && left > 0; left -= plan.window()) {
                window(size, (int) Math.min(left, plan.window()), 0);
            }
            confirm(iterations);
        }
        return iterations;
    }

    private void window(long size, int count, long stride) {
        session.laps.start();
        for (int i = 0; i < count; i++) {
            accessor.post(i * stride, size);
        }
        session.awaitSends();
        session.laps.end(count);
    }

    /** Returns once the server has seen some accesses, and their entries if they have any. */
    private void confirm(long count) {
        if (client) {
            session.signal();
            return;
        }
        session.awaitSignal();
        notices += plan.operation() == RmaOperation.WRITEDATA ? count : 0;
        if (session.remoteWrites != notices) {
            throw new TestFailure(notices + " writes with data made " + session.remoteWrites + " entries");
        }
    }

    private void checkedWindow(long size, int count) {
        boolean hasSource = client != (plan.operation() == RmaOperation.READ);
        for (int i = 0; i < count && hasSource; i++) {
            session.outgoing.fill(i * size, size, transfer++);
        }
        if (client) {
            session.awaitSignal();
            window(size, count, size);
        } else {
            session.signal();
        }
        confirm(count);
        for (int i = 0; i < count && !hasSource; i++) {
            session.incoming.check(i * size, size, transfer++);
        }
    }
}
