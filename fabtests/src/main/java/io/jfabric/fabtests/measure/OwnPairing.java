package io.jfabric.fabtests.measure;

import io.jfabric.Address;
import io.jfabric.Info;
import io.jfabric.RemoteRegion;
import io.jfabric.fabtests.control.ControlChannel;
import io.jfabric.fabtests.control.TestFailure;
import io.jfabric.fabtests.report.Measurement;
import io.jfabric.fabtests.report.Report;
import io.jfabric.fabtests.report.TimedPath;
import java.util.List;
import org.HdrHistogram.Histogram;

/** Two sides of jfabric's, which warm up until their compilers have settled, and take percentiles in a pass of their own. */
public final class OwnPairing extends Pairing {
    private static final long MAX_LAPS = 100_000;

    private final WarmUp warmUp = new WarmUp(channel);

    /** Makes one side. */
    public OwnPairing(Plan plan, ControlChannel channel) {
        super(plan, channel);
    }

    /** Meets the other side, and runs the test. The action runs once the domains are open. */
    public void run(Info info, Runnable onOpen, Report report) {
        String terms = info.fabricName() + " " + plan.terms();
        String theirs = channel.exchange(terms);
        if (!theirs.equals(terms)) {
            throw new TestFailure(
                    "give both sides the same options: this has '" + terms + "', the other '" + theirs + "'");
        }
        for (int i = 0; i < plan.threads(); i++) {
            Session session = open(info);
            session.meet(
                    Address.parse(channel.exchange(session.endpoint.address().toText())));
            session.watchPeer();
        }
        onOpen.run();
        sweep(workload(sessions().getFirst()), plan.sizes(), report);
    }

    private Workload workload(Session session) {
        long bytes = plan.bytesFor(plan.sizes());
        return switch (plan.kind()) {
            case RDM_PINGPONG, RDM_TAGGED_PINGPONG, RDM_CNTR_PINGPONG -> new PingPong(session, bytes);
            case RDM_BW, RDM_TAGGED_BW -> new MessageStream(session, bytes);
            case RDM_BW_MT ->
                new Parallel(sessions().stream()
                        .map(each -> new MessageStream(each, bytes))
                        .toList());
            case RMA_PINGPONG -> new WritePingPong(accessor(session, bytes, bytes));
            case RMA_BW ->
                new AccessStream(
                        session.client != (plan.operation() == RmaOperation.READ)
                                ? accessor(session, bytes, 1)
                                : accessor(session, 1, bytes));
            case ATOMIC_LAT -> new FetchAndAdd(accessor(session, bytes, bytes));
        };
    }

    private Accessor accessor(Session session, long outgoingBytes, long incomingBytes) {
        Buffer outgoing = session.allocate(outgoingBytes);
        Buffer incoming = session.allocate(incomingBytes);
        RemoteRegion own = session.share(plan.operation() == RmaOperation.READ ? outgoing : incoming);
        return new Accessor(session, outgoing, incoming, RemoteRegion.parse(channel.exchange(own.toText())));
    }

    @Override
    void prepare(Workload workload, long size) {
        if (plan.warmUp() == null) {
            // Both passes, so that neither is new to the compiler.
            warmUp.run(batch -> {
                run(workload, size, batch, true);
                run(workload, size, batch, false);
            });
        } else {
            workload.run(size, plan.warmUp());
        }
        channel.exchange("ready");
        workload.run(size, 1); // both sides leave this spinning, where the exchange above may leave one asleep
    }

    private void run(Workload workload, long size, long iterations, boolean inLaps) {
        sessions().forEach(session -> session.laps.switchTo(inLaps));
        workload.run(size, iterations);
    }

    /** The target of accesses has posted nothing, so it learns the path from the other side. */
    @Override
    TimedPath path() {
        Session session = sessions().getFirst();
        String theirs = channel.exchange("done "
                + TimedPath.takenBy(session.endpoint, session.domain.info()).orElse(""));
        return session.path(theirs.replaceFirst("^done ?", ""));
    }

    @Override
    List<Double> conclude(Workload workload, long size) {
        workload.run(size, 1);
        run(
                workload,
                size,
                Math.min(plan.iterationsAt(size), MAX_LAPS * (plan.kind().isStream() ? plan.window() : 1)),
                true);
        channel.exchange("done");
        Histogram all = sessions().getFirst().laps.histogram.copy();
        sessions().stream().skip(1).forEach(session -> all.add(session.laps.histogram));
        sessions().forEach(session -> session.laps.switchTo(false));
        return all.getTotalCount() == 0
                ? List.of()
                : Measurement.PERCENTILES.stream()
                        .map(rank -> (double) all.getValueAtPercentile(rank) / 1e6)
                        .toList();
    }
}
