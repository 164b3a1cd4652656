package io.jfabric.fabtests.measure;

import io.jfabric.fabtests.control.TestFailure;

/** Rate and bandwidth of RMA: the client posts a window and waits for its completions. The server confirms the end. */
final class AccessStream implements Workload {
    private final Session session;
    private final Accessor accessor;
    private final Plan plan;

    private long transfer;
    private long notices;

    AccessStream(Accessor accessor) {
        this.accessor = accessor;
        session = accessor.session;
        plan = session.plan;
    }

    @Override
    public long run(long size, long iterations) {
        if (plan.verify()) {
            for (long left = iterations; left > 0; left -= plan.windowAt(size)) {
                checkedWindow(size, (int) Math.min(left, plan.windowAt(size)));
            }
        } else {
            for (long left = iterations; session.client && left > 0; left -= plan.window()) {
                window(size, (int) Math.min(left, plan.window()), 0);
            }
            confirm(iterations);
        }
        return iterations;
    }

    private void window(long size, int count, long stride) {
        session.laps.start();
        for (int i = 0; i < count; i++) {
            accessor.post(i * stride, i * stride, size);
        }
        session.awaitSends();
        session.laps.end(count);
    }

    /** Returns once the server has seen some accesses, and their entries if they have any. */
    private void confirm(long count) {
        if (session.client) {
            session.signal();
            return;
        }
        session.awaitControl();
        notices += plan.operation() == RmaOperation.WRITEDATA ? count : 0;
        if (session.remoteWrites != notices) {
            throw new TestFailure(notices + " writes with data made " + session.remoteWrites + " entries");
        }
    }

    private void checkedWindow(long size, int count) {
        boolean hasSource = session.client != (plan.operation() == RmaOperation.READ);
        for (int i = 0; i < count && hasSource; i++) {
            accessor.outgoing.fill(i * size, size, transfer++);
        }
        if (session.client) {
            session.awaitControl();
            window(size, count, size);
        } else {
            session.signal();
        }
        confirm(count);
        for (int i = 0; i < count && !hasSource; i++) {
            accessor.incoming.check(i * size, size, transfer++);
        }
    }
}
