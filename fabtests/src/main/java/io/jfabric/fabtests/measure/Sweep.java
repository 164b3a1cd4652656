package io.jfabric.fabtests.measure;

import io.jfabric.fabtests.control.ControlChannel;

/** Times a test at each of its sizes. */
public final class Sweep {
    private final Plan plan;
    private final ControlChannel channel;
    private final Workload workload;

    /** Prepares one side. */
    public Sweep(Session session, Plan plan, ControlChannel channel) {
        this.plan = plan;
        this.channel = channel;
        workload = plan.kind().isStream()
                ? new MessageStream(session, plan, channel.isClient())
                : new PingPong(session, plan, channel.isClient());
    }

    /** Runs the test. A size's line is printed once both sides have passed it. */
    public void run(ResultTable results) {
        WarmUp warmUp = new WarmUp(workload, channel);
        for (long size : plan.sizes()) {
            if (plan.warmUp() == null) {
                warmUp.run(size);
            } else {
                workload.run(size, plan.warmUp());
            }
            long iterations = plan.iterationsAt(size);
            channel.exchange("ready");
            workload.run(size, 1); // both sides leave this spinning, where the exchange above may leave one asleep
            long start = System.nanoTime();
            long transfers = workload.run(size, iterations);
            long nanos = System.nanoTime() - start;
            channel.exchange("done");
            results.add(size, iterations, transfers, nanos);
        }
    }
}
