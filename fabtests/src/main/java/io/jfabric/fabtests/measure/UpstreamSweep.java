package io.jfabric.fabtests.measure;

import io.jfabric.CompletionLevel;
import io.jfabric.fabtests.control.TestFailure;
import io.jfabric.fabtests.report.Measurement;
import io.jfabric.fabtests.report.Report;
import io.jfabric.fabtests.report.TimedPath;
import java.lang.foreign.Arena;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Times a test against libfabric's program of the same name, with that program's defaults, warm-ups and acknowledgements. */
public final class UpstreamSweep implements AutoCloseable {
    /** libfabric's sizes without {@code -S}. */
    public static final List<Long> USUAL_SIZES = List.of(64L, 256L, 1L << 10, 4L << 10, 64L << 10, 1L << 20);

    private static final long USUAL_WARM_UP = 10;

    private final UpstreamSession session;
    private final Plan plan;
    private final Arena arena = Arena.ofShared();
    private final UpstreamBuffer buffer;
    private final long warmUp;
    private final long injectSize;
    private final @Nullable UpstreamAccesses accesses;

    /** Prepares one side, whose buffers are laid out for transfers of {@code longest} bytes. */
    public UpstreamSweep(UpstreamSession session, Plan plan, long longest) {
        if (!EnumSet.of(TestKind.RDM_PINGPONG, TestKind.RDM_TAGGED_PINGPONG, TestKind.RDM_TAGGED_BW, TestKind.RMA_BW)
                .contains(plan.kind())) {
            throw new TestFailure(
                    "the other side is libfabric's, which pairs only with rdm, rdm_pingpong, rdm_tagged_pingpong, rdm_tagged_bw and rma_bw");
        }
        this.session = session;
        this.plan = plan;
        warmUp = Objects.requireNonNullElse(plan.warmUp(), USUAL_WARM_UP);
        injectSize = plan.injectSize(session.domain.info());
        boolean spreads = plan.kind() == TestKind.RMA_BW || (plan.kind().isStream() && plan.verify());
        buffer = new UpstreamBuffer(
                plan,
                Math.max(longest, UpstreamSession.CONTROL_BYTES) * (spreads ? plan.window() : 1),
                session.domain,
                arena);
        accesses = plan.kind() == TestKind.RMA_BW ? new UpstreamAccesses(session, plan, buffer) : null;
    }

    /** Runs the test at each of some sizes. */
    public void run(List<Long> sizes, Report report) {
        for (long size : sizes) {
            long usual = (size >= 1 << 20 ? 100 : size >= 64 << 10 ? 1000 : 10_000)
                    * (plan.kind().isStream() ? 2L : 1L);
            long iterations = Objects.requireNonNullElse(plan.iterations(), usual);
            session.sync();
            long start = accesses != null
                    ? accesses.run(size, warmUp, iterations)
                    : plan.kind().isStream() ? stream(size, iterations) : pingPong(size, iterations);
            long nanos = System.nanoTime() - start;
            report.add(new Measurement(
                    TimedPath.of(session.endpoint, session.domain.info(), ""),
                    size,
                    iterations,
                    plan.kind().isStream() ? iterations : 2 * iterations,
                    nanos,
                    List.of()));
        }
        session.finish();
    }

    /** Returns the time at which the warm-ups ended. libfabric fills its buffer only after those. */
    private long pingPong(long size, long iterations) {
        long start = 0;
        for (long i = -warmUp; i < iterations; i++) {
            start = i == 0 ? System.nanoTime() : start;
            session.postReceive(buffer.memory(), 0, size);
            if (session.client) {
                send(0, size);
            }
            session.awaitReceives();
            if (plan.verify() && i >= 0) {
                buffer.checkAndClear(0, size);
            }
            if (!session.client) {
                send(0, size);
            }
            session.awaitSends();
        }
        return start;
    }

    /** The server acknowledges each full window, warm-ups included, and then the rest, even if that is empty. */
    private long stream(long size, long iterations) {
        long start = 0;
        int count = 0;
        for (long i = -warmUp; i < iterations; i++) {
            start = i == 0 ? System.nanoTime() : start;
            long offset = plan.verify() ? count * size : 0;
            if (session.client) {
                send(offset, size);
            } else {
                session.postReceive(buffer.memory(), offset, size);
            }
            if (++count == plan.window()) {
                endWindow(size, count);
                count = 0;
            }
        }
        endWindow(size, count);
        return start;
    }

    private void endWindow(long size, int count) {
        if (session.client) {
            session.awaitSends();
            var _ = session.receiveControl();
            return;
        }
        session.awaitReceives();
        for (int i = 0; i < count && plan.verify(); i++) {
            buffer.checkAndClear(i * size, size);
        }
        session.acknowledge();
    }

    private void send(long offset, long size) {
        if (plan.verify()) {
            buffer.fill(buffer.area + offset, size);
        }
        session.send(
                buffer.memory(),
                buffer.area + offset,
                size,
                size <= injectSize
                        ? null
                        : plan.deliveryComplete() ? CompletionLevel.DELIVERY : CompletionLevel.INJECT);
    }

    /** Closes the session, and then frees the buffers. */
    @Override
    public void close() {
        session.close();
        buffer.close();
        arena.close();
    }
}
