package io.jfabric.fabtests.measure;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.jfabric.CompletionLevel;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.efa.interop.Libfabric;
import io.jfabric.fabtests.control.TestFailure;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.stream.IntStream;

/**
 * {@code rma_bw} as libfabric's runs it. Both sides write or read at once, without acknowledgements. With data, only the client
 * writes, and the server sends a message for each warm-up and for each window. A side has one buffer: an area for receiving, and
 * then one of the same length for sending, each with room for an acknowledgement before its transfers.
 */
final class MutualAccessStream implements Workload {
    /** The words of the message that describes a region: its address, a length that nobody reads, and its key. */
    private static final int KEY = 16;

    private static final int DESCRIPTION_BYTES = 24;
    private static final int ALIGNMENT = 64;

    private final Session session;
    private final Plan plan;
    private final Runnable sync;
    private final long area;
    private final Accessor accessor;
    private long writesExpected;

    MutualAccessStream(Session session, long longest, Runnable sync) {
        this.session = session;
        this.sync = sync;
        plan = session.plan;
        if (plan.memory() == MemoryKind.HEAP) {
            throw new TestFailure("libfabric's rma_bw cannot reach an array; use --memory native or shared");
        }
        area = Math.ceilDiv(longest * plan.window() + Session.ACK_BYTES, ALIGNMENT) * ALIGNMENT;
        Buffer buffer = session.allocate(2 * area);
        RemoteRegion own = session.share(buffer);
        ByteBuffer ours = ByteBuffer.allocate(DESCRIPTION_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        session.sendControl(
                ours.putLong(own.baseAddress()).putLong(KEY, Libfabric.key(own)).array(), CompletionLevel.INJECT);
        MemorySegment theirs = session.receiveControl();
        accessor = new Accessor(
                session,
                buffer,
                buffer,
                Libfabric.region(
                        session.peer().address(),
                        theirs.get(JAVA_LONG, 0),
                        2 * area,
                        theirs.get(JAVA_LONG, KEY),
                        RemoteAccess.values()));
        session.watchPeer(); // since a write gives no word if its peer dies instead
        sync.run();
    }

    @Override
    public long run(long size, long iterations) {
        windows(size, iterations, false);
        return iterations;
    }

    @Override
    public void warmUpWithLibfabric(long size, long iterations) {
        windows(size, iterations, true);
    }

    /** Runs full windows and then the rest, which is ended like a window even if it is empty. */
    private void windows(long size, long total, boolean warmsUp) {
        for (long left = total; left >= 0; left -= plan.window()) {
            int count = (int) Math.min(left, plan.window());
            if (plan.verify() && size > 0 && count > 0) {
                accessor.outgoing.fill(area + Session.ACK_BYTES, size * count, 0);
                sync.run();
            }
            if (plan.operation() == RmaOperation.WRITEDATA) {
                windowWithData(size, count, warmsUp ? count : 0);
                continue;
            }
            post(size, count);
            if (plan.verify() && plan.operation() == RmaOperation.WRITE) {
                sync.run();
            }
            check(size, count);
        }
    }

    private void windowWithData(long size, int count, int extraMessages) {
        if (session.client) {
            post(size, count);
            IntStream.rangeClosed(0, extraMessages).forEach(_ -> session.awaitControl());
            return;
        }
        IntStream.range(0, extraMessages).forEach(_ -> session.acknowledge());
        for (writesExpected += count; session.remoteWrites < writesExpected; ) {
            session.poll();
        }
        check(size, count);
        session.acknowledge();
    }

    private void check(long size, int count) {
        if (plan.verify()) {
            accessor.incoming.check(Session.ACK_BYTES, size * count, 0);
        }
    }

    private void post(long size, int count) {
        for (int i = 0; i < count; i++) {
            accessor.post(area + Session.ACK_BYTES + i * size, Session.ACK_BYTES + i * size, size);
        }
        session.awaitSends();
    }
}
