package io.jfabric.fabtests.measure;

import io.jfabric.Info;
import io.jfabric.fabtests.control.ControlChannel;
import java.util.ArrayList;
import java.util.List;

/** Times a test at each of its sizes. */
public final class Sweep implements AutoCloseable {
    private final Plan plan;
    private final ControlChannel channel;
    private final List<Session> sessions = new ArrayList<>();
    private final Workload workload;

    /** Prepares one side. */
    public Sweep(Info info, Plan plan, ControlChannel channel) {
        this.plan = plan;
        this.channel = channel;
        try {
            while (sessions.size() < plan.threads()) {
                sessions.add(new Session(info, plan, channel));
            }
            workload = workload(sessions.getFirst(), channel.isClient());
        } catch (RuntimeException | OutOfMemoryError e) {
            close();
            throw e;
        }
    }

    private Workload workload(Session session, boolean client) {
        return switch (plan.kind()) {
            case RDM_PINGPONG, RDM_TAGGED_PINGPONG, RDM_CNTR_PINGPONG -> new PingPong(session, plan, client);
            case RDM_BW, RDM_TAGGED_BW -> new MessageStream(session, plan, client);
            case RDM_BW_MT ->
                new Parallel(sessions.stream()
                        .map(each -> new MessageStream(each, plan, client))
                        .toList());
            case RMA_PINGPONG -> new WritePingPong(session, new Accessor(session, plan, channel), plan, client);
            case RMA_BW -> new AccessStream(session, new Accessor(session, plan, channel), plan, client);
            case ATOMIC_LAT -> new FetchAndAdd(session, new Accessor(session, plan, channel), plan, client);
        };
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

    @Override
    public void close() {
        sessions.forEach(Session::close);
    }
}
