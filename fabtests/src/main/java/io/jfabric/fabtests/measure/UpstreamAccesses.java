package io.jfabric.fabtests.measure;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jfabric.CompletionLevel;
import io.jfabric.Endpoint;
import io.jfabric.MemoryRegion;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import io.jfabric.efa.interop.Libfabric;
import io.jfabric.fabtests.control.TestFailure;
import java.lang.foreign.MemorySegment;

/**
 * {@code rma_bw} as libfabric's runs it. Both sides write or read at once, without acknowledgements. With data, only the client
 * writes, and the server sends a message for each warm-up and for each window.
 */
final class UpstreamAccesses {
    /** The words of the message that describes a region: its address, a length that nobody reads, and its key. */
    private static final int ADDRESS = 0;

    private static final int KEY = 16;
    private static final int DESCRIPTION_BYTES = 24;
    private static final long DATA = 0x89abcdefL;

    private final UpstreamSession session;
    private final Plan plan;
    private final UpstreamBuffer buffer;
    private final RemoteRegion region;
    private final Transfer transfer = new Transfer();
    private final long injectSize;
    private long writesExpected;

    UpstreamAccesses(UpstreamSession session, Plan plan, UpstreamBuffer buffer) {
        this.session = session;
        this.plan = plan;
        this.buffer = buffer;
        injectSize = plan.verify() ? -1 : plan.injectSize(session.domain.info());
        if (plan.memory() == MemoryKind.HEAP) {
            throw new TestFailure("libfabric's rma_bw cannot reach an array; use --memory native or shared");
        }
        MemoryRegion whole = buffer.memory() instanceof MemoryRegion allocated
                ? allocated
                : session.domain.register(buffer.memory());
        RemoteRegion own = session.endpoint.share(whole, RemoteAccess.values());
        session.controlOut.segment().set(JAVA_LONG, ADDRESS, own.baseAddress());
        session.controlOut.segment().set(JAVA_LONG, KEY, Libfabric.key(own));
        session.sendControl(DESCRIPTION_BYTES, CompletionLevel.INJECT);
        var _ = session.receiveControl();
        MemorySegment theirs = session.controlIn.segment();
        region = Libfabric.region(
                session.peer.address(),
                theirs.get(JAVA_LONG, ADDRESS),
                2 * buffer.area,
                theirs.get(JAVA_LONG, KEY),
                RemoteAccess.values());
        session.sync();
    }

    /** Runs the accesses of one size, and returns the time at which the warm-ups ended. */
    long run(long size, long warmUp, long iterations) {
        windows(size, warmUp, true);
        long start = System.nanoTime();
        windows(size, iterations, false);
        return start;
    }

    /** Runs full windows and then the rest, which is ended like a window even if it is empty. */
    private void windows(long size, long total, boolean warmsUp) {
        for (long left = total; left >= 0; left -= plan.window()) {
            int count = (int) Math.min(left, plan.window());
            if (plan.verify() && size > 0 && count > 0) {
                buffer.fill(buffer.area + UpstreamSession.ACK_BYTES, size * count);
                session.sync();
            }
            if (plan.operation() == RmaOperation.WRITEDATA) {
                windowWithData(size, count, warmsUp ? count : 0);
            } else {
                window(size, count);
            }
        }
    }

    private void window(long size, int count) {
        post(size, count);
        if (plan.verify() && plan.operation() == RmaOperation.WRITE) {
            session.sync();
        }
        check(size, count);
    }

    private void windowWithData(long size, int count, int extraMessages) {
        if (session.client) {
            post(size, count);
            for (int i = 0; i <= extraMessages; i++) {
                var _ = session.receiveControl();
            }
            return;
        }
        for (int i = 0; i < extraMessages; i++) {
            session.acknowledge();
        }
        writesExpected += count;
        session.awaitRemoteWrites(writesExpected);
        check(size, count);
        session.acknowledge();
    }

    private void check(long size, int count) {
        if (plan.verify()) {
            buffer.checkAndClear(UpstreamSession.ACK_BYTES, size * count);
        }
    }

    /** Posts a window, from one side's sending area to the other's receiving area, and waits for its completions. */
    private void post(long size, int count) {
        boolean reads = plan.operation() == RmaOperation.READ;
        boolean injects = !reads && size <= injectSize;
        Endpoint endpoint = session.endpoint;
        for (int i = 0; i < count; i++) {
            long target = UpstreamSession.ACK_BYTES + i * size;
            long source = buffer.area + target;
            transfer.clear()
                    .peer(session.peer)
                    .add(buffer.memory(), reads ? target : source, size)
                    .addRemote(region, reads ? source : target, size)
                    .level(plan.verify() || plan.deliveryComplete() ? CompletionLevel.DELIVERY : null);
            if (plan.operation() == RmaOperation.WRITEDATA) {
                transfer.data(DATA);
            }
            while (!(reads
                    ? endpoint.tryRead(transfer)
                    : injects ? endpoint.tryInjectWrite(transfer) : endpoint.tryWrite(transfer))) {
                session.poll();
            }
            session.pendingSends += injects ? 0 : 1;
        }
        session.awaitSends();
    }
}
