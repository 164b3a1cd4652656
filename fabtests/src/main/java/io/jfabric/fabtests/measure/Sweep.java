package io.jfabric.fabtests.measure;

import io.jfabric.Info;
import io.jfabric.fabtests.control.ControlChannel;
import io.jfabric.fabtests.report.Measurement;
import io.jfabric.fabtests.report.Report;
import io.jfabric.fabtests.report.TimedPath;
import java.util.ArrayList;
import java.util.List;
import org.HdrHistogram.Histogram;

/** Times a test at each of its sizes. */
public final class Sweep implements AutoCloseable {
    private static final long MAX_LAPS = 100_000;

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
    public void run(Report report) {
        WarmUp warmUp = new WarmUp(this::rehearse, channel);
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
            report.add(
                    new Measurement(agreeOnPath(), size, iterations, transfers, nanos, percentiles(size, iterations)));
        }
    }

    /** The target of accesses has posted nothing, so it learns the path from the other side. */
    private TimedPath agreeOnPath() {
        Session session = sessions.getFirst();
        Info info = session.domain.info();
        String theirs = channel.exchange(
                "done " + TimedPath.takenBy(session.endpoint, info).orElse(""));
        return TimedPath.of(session.endpoint, info, theirs.replaceFirst("^done ?", ""));
    }

    /** Runs both passes, so that neither is new to the compiler. */
    private long rehearse(long size, long iterations) {
        return run(size, iterations, true) + run(size, iterations, false);
    }

    private long run(long size, long iterations, boolean inLaps) {
        sessions.forEach(session -> session.laps.switchTo(inLaps));
        return workload.run(size, iterations);
    }

    private List<Double> percentiles(long size, long iterations) {
        workload.run(size, 1);
        run(size, Math.min(iterations, MAX_LAPS * (plan.kind().isStream() ? plan.window() : 1)), true);
        channel.exchange("done");
        Histogram all = sessions.getFirst().laps.histogram.copy();
        sessions.stream().skip(1).forEach(session -> all.add(session.laps.histogram));
        sessions.forEach(session -> session.laps.switchTo(false));
        return all.getTotalCount() == 0
                ? List.of()
                : Measurement.PERCENTILES.stream()
                        .map(rank -> (double) all.getValueAtPercentile(rank) / 1e6)
                        .toList();
    }

    @Override
    public void close() {
        sessions.forEach(Session::close);
    }
}
