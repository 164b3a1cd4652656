package io.jfabric.fabtests.measure;

import io.jfabric.Info;
import io.jfabric.fabtests.control.ControlChannel;
import io.jfabric.fabtests.report.Measurement;
import io.jfabric.fabtests.report.Report;
import io.jfabric.fabtests.report.TimedPath;
import java.util.ArrayList;
import java.util.List;

/** The way in which two sides keep in step: jfabric's own, or that of one of libfabric's programs. */
public abstract class Pairing implements AutoCloseable {
    final Plan plan;
    final ControlChannel channel;
    private final List<Session> sessions = new ArrayList<>();

    Pairing(Plan plan, ControlChannel channel) {
        this.plan = plan;
        this.channel = channel;
    }

    final Session open(Info info) {
        sessions.add(new Session(info, plan, channel.isClient()));
        return sessions.getLast();
    }

    final List<Session> sessions() {
        return sessions;
    }

    /** Brings both sides to the start of a size's timed iterations. */
    abstract void prepare(Workload workload, long size);

    /** Ends a size on both sides, and returns the percentiles of its transfers, if it has any. */
    List<Double> conclude(Workload workload, long size) {
        return List.of();
    }

    TimedPath path() {
        return sessions.getFirst().path("");
    }

    /** Times a workload at each size. A size's line is printed once both sides have passed it. */
    final void sweep(Workload workload, List<Long> sizes, Report report) {
        for (long size : sizes) {
            long iterations = plan.iterationsAt(size);
            prepare(workload, size);
            long start = System.nanoTime();
            long transfers = workload.run(size, iterations);
            long nanos = System.nanoTime() - start;
            report.add(new Measurement(path(), size, iterations, transfers, nanos, conclude(workload, size)));
        }
    }

    @Override
    public final void close() {
        sessions.forEach(Session::close);
    }
}
