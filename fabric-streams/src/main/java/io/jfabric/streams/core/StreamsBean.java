package io.jfabric.streams.core;

import io.jfabric.management.StreamStatus;
import io.jfabric.management.StreamsMXBean;
import io.jfabric.os.monitor.Monitor;
import io.jfabric.os.monitor.Subject;
import io.jfabric.os.monitor.Tools;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** The connected streams of this process, as JMX sees them. */
final class StreamsBean implements StreamsMXBean, Subject {
    static final StreamsBean INSTANCE = new StreamsBean();

    /** It stays for so long after the last stream, so that a program with short connections shows too. */
    private static final int IDLE_TICKS = 60;

    private final Set<Move> open = ConcurrentHashMap.newKeySet();
    private final AtomicLong closedBeforeBusy = new AtomicLong();
    private int ticksLeft;

    private StreamsBean() {}

    /** Takes a stream that this thread has connected or accepted, unless it is that of a tool which has come to look. */
    void add(Move stream) {
        Thread self = Thread.currentThread();
        if (!(Tools.mayListen(self.getName()) && Tools.listens(self.getStackTrace()))) {
            open.add(stream);
            stay();
        }
    }

    private synchronized void stay() {
        if (ticksLeft == 0) {
            Monitor.add(this);
        }
        ticksLeft = IDLE_TICKS;
    }

    void remove(Move stream, boolean wasBusy) {
        if (open.remove(stream) && !wasBusy) {
            closedBeforeBusy.incrementAndGet();
        }
    }

    @Override
    public String type() {
        return "Streams";
    }

    @Override
    public void tick() {
        open.removeIf(Move::isOver);
        synchronized (this) {
            ticksLeft = open.isEmpty() ? ticksLeft - 1 : IDLE_TICKS;
            if (ticksLeft == 0) {
                Monitor.remove(this);
            }
        }
    }

    @Override
    public int getOpenStreams() {
        return open.size();
    }

    @Override
    public int getMovedStreams() {
        return (int) open.stream().filter(Move::hasMoved).count();
    }

    @Override
    public long getClosedBeforeBusy() {
        return closedBeforeBusy.get();
    }

    @Override
    public List<StreamStatus> streams(int limit) {
        return open.stream()
                .flatMap(stream -> stream.status().stream())
                .sorted(Comparator.comparingLong(stream -> -stream.bytesWritten() - stream.bytesRead()))
                .limit(limit)
                .toList();
    }
}
