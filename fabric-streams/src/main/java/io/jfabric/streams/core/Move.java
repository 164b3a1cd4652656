package io.jfabric.streams.core;

import static java.util.Objects.requireNonNull;

import io.jfabric.management.StreamStatus;
import io.jfabric.os.Threads;
import io.jfabric.os.monitor.Recorder;
import io.jfabric.streams.StreamPath;
import io.jfabric.streams.meeting.Ends;
import io.jfabric.streams.meeting.Meeting;
import io.jfabric.streams.meeting.RingMemory;
import io.jfabric.streams.meeting.StreamSettings;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Watches how busy a stream is, and meanwhile takes it from TCP to a meeting, to rings, and back. The steps run on one
 * daemon thread, which exists only while some stream is busy.
 */
final class Move {
    /** A call earns one point, and one more for each 16 KiB. A stream is busy if it earns so many within a second. */
    private static final int BUSY_POINTS = 256;

    /** The reason of a stream that has moved. */
    static final String MET = "its two ends have met";

    private static final String NOT_BUSY = "it has not been busy, with 256 calls or 4 MiB in a second";

    private static final int BYTES_A_POINT = 16 << 10;
    private static final long SECOND = 1_000_000_000;

    /** A stream that has not been busy for so long gives up its meeting or its rings, and one that has failed tries again. */
    private static final long IDLE_NANOS = 5 * SECOND;

    private static final long FIRST_PAUSE_NANOS = 1_000_000;
    private static final long LONGEST_PAUSE_NANOS = SECOND / 2;

    private static final class Background {
        static final ScheduledThreadPoolExecutor THREAD = new ScheduledThreadPoolExecutor(1, task -> {
            Thread thread = Threads.daemon("jfabric-streams", task);
            thread.setContextClassLoader(Move.class.getClassLoader());
            return thread;
        });

        static {
            THREAD.setKeepAliveTime(1, TimeUnit.SECONDS);
            THREAD.allowCoreThreadTimeOut(true);
            THREAD.setRemoveOnCancelPolicy(true);
        }
    }

    private enum Phase {
        ON_TCP,
        MEETING,
        MOVED,
        CLOSED
    }

    /** Weak, so that a socket that the program has lost is still closed by the collector. */
    private final WeakReference<ByteStream> stream;

    private final AtomicReference<Phase> phase = new AtomicReference<>(Phase.ON_TCP);
    private final Runnable backgroundStep = new BackgroundStep();
    private volatile StreamSettings settings;
    private volatile boolean isConnected;
    private volatile @Nullable Ends ends;
    private volatile String reason = NOT_BUSY;
    private volatile long busyAt;
    private volatile long restsUntil = System.nanoTime();

    // The reader and the writer race for these two, which only costs accuracy.
    private long points;
    private long countedSince = restsUntil;

    // These belong to the steps.
    private @Nullable Meeting meeting;
    private @Nullable RingMemory memory;
    private @Nullable Future<?> nextStep;
    private long pause;
    private long metAt;
    private boolean isReported;
    private boolean hasWaitedLong;

    Move(ByteStream stream, StreamSettings settings) {
        this.stream = new WeakReference<>(stream);
        this.settings = settings;
    }

    void connected() {
        if (!isConnected) {
            StreamsBean.INSTANCE.add(this);
        }
        isConnected = true;
        beforeCall();
    }

    void use(StreamSettings value) {
        settings = value;
        beforeCall();
    }

    boolean isConnected() {
        return isConnected;
    }

    String reason() {
        return settings.paths().isEmpty() ? settings.refusal() : reason;
    }

    /** Tells whether the stream has been closed, or lost by its program. */
    boolean isOver() {
        return phase.get() == Phase.CLOSED || stream.refersTo(null);
    }

    boolean hasMoved() {
        ByteStream owner = stream.get();
        return owner != null && owner.path() != StreamPath.SOCKET;
    }

    Optional<StreamStatus> status() {
        ByteStream owner = stream.get();
        Ends both = owner == null ? null : owner.ends();
        if (owner == null || both == null) {
            return Optional.empty();
        }
        StreamPath path = owner.path();
        return Optional.of(new StreamStatus(
                Ends.describe(both.local()),
                Ends.describe(both.remote()),
                nameOf(path),
                owner.reasonFor(path),
                owner.bytesWritten,
                owner.bytesRead));
    }

    static String nameOf(StreamPath path) {
        return path == StreamPath.SOCKET ? "tcp" : path.name().toLowerCase(Locale.ROOT);
    }

    /** An eager stream meets in the program's own calls, so that even a short one moves. */
    void beforeCall() {
        if (settings.isEager() && phase.get() != Phase.MOVED) {
            start(System.nanoTime());
            if (phase.get() == Phase.MEETING) {
                step();
            }
        }
    }

    void afterCall(long count) {
        if (count > 0 && (points += 1 + count / BYTES_A_POINT) >= BUSY_POINTS) {
            long now = System.nanoTime();
            if ((now - countedSince) / points < SECOND / BUSY_POINTS) {
                busyAt = now;
                startInBackground(now);
            }
            points = 0;
            countedSince = now;
        }
    }

    /** The call has moved its bytes, and must return their count. With a full heap, a later call tries again. */
    private void startInBackground(long now) {
        boolean hasStarted = false;
        try {
            hasStarted = start(now);
            if (hasStarted) {
                Background.THREAD.execute(backgroundStep);
            }
        } catch (OutOfMemoryError _) {
            if (hasStarted) {
                phase.compareAndSet(Phase.MEETING, Phase.ON_TCP);
            }
        }
    }

    private boolean start(long now) {
        return phase.get() == Phase.ON_TCP
                && isConnected
                && now - restsUntil >= 0
                && !settings.paths().isEmpty()
                && findEnds()
                && phase.compareAndSet(Phase.ON_TCP, Phase.MEETING);
    }

    /** This may cost a system call, which a short connection is spared. */
    private boolean findEnds() {
        ByteStream owner = stream.get();
        Ends found = ends != null || owner == null ? null : owner.ends();
        if (found != null) {
            ends = found;
        }
        return ends != null;
    }

    void closed() {
        Phase last = phase.getAndSet(Phase.CLOSED);
        StreamsBean.INSTANCE.remove(this, busyAt != 0 || ends != null);
        if (last == Phase.MEETING || last == Phase.MOVED) {
            Background.THREAD.execute(backgroundStep);
        }
    }

    /** Only a step schedules the next, so one that runs out of heap is taken again. */
    private final class BackgroundStep implements Runnable {
        @Override
        public void run() {
            while (true) {
                try {
                    step();
                    return;
                } catch (OutOfMemoryError _) {
                    LockSupport.parkNanos(LONGEST_PAUSE_NANOS);
                }
            }
        }
    }

    private synchronized void step() {
        ByteStream owner = stream.get();
        boolean isClosed = owner == null || phase.get() == Phase.CLOSED;
        boolean isBusy = !isClosed && (settings.isEager() || System.nanoTime() - busyAt < IDLE_NANOS);
        if (memory != null) {
            watch(owner, isBusy, isClosed);
        } else if (owner != null && isBusy && phase.get() == Phase.MEETING) {
            meet(owner);
        } else if (phase.get() != Phase.ON_TCP) {
            stay(reason, 0);
        }
        if (nextStep != null) {
            nextStep.cancel(false);
        }
        boolean goesOn = memory != null || phase.get() == Phase.MEETING;
        pause = goesOn ? Math.clamp(pause + pause / 2, FIRST_PAUSE_NANOS, LONGEST_PAUSE_NANOS) : 0;
        nextStep = goesOn ? Background.THREAD.schedule(backgroundStep, pause, TimeUnit.NANOSECONDS) : null;
    }

    private void meet(ByteStream owner) {
        try {
            reason =
                    "the other end has not answered: it is an ordinary socket with no agent, or a proxy, or is not busy";
            if (meeting == null) {
                StreamClasses.AT_MEETING.runLate();
                meeting = Meeting.start(requireNonNull(ends), settings);
            }
            memory = meeting.poll();
            if (memory != null) {
                endMeeting();
                owner.attach(memory, settings.spinNanos());
                metAt = System.nanoTime();
                phase.compareAndSet(Phase.MEETING, Phase.MOVED);
            } else if (pause == LONGEST_PAUSE_NANOS && !hasWaitedLong) {
                hasWaitedLong = true; // the meeting goes on for as long as the stream is busy
                report(StreamPath.SOCKET, reason);
            }
        } catch (IOException | RuntimeException | LinkageError e) {
            stay(Objects.requireNonNullElse(e.getMessage(), e.toString()), IDLE_NANOS);
        }
    }

    private void watch(@Nullable ByteStream owner, boolean isBusy, boolean isClosed) {
        StreamPath path = owner == null ? StreamPath.SOCKET : owner.path();
        if (path != StreamPath.SOCKET && !isReported) {
            isReported = true;
            report(path, MET);
        }
        // A writer on a card learns only from its first large write that the peer has the rings.
        boolean isWanted = isBusy
                && (isReported || requireNonNull(memory).mirror() != null || System.nanoTime() - metAt < IDLE_NANOS);
        if (owner == null || owner.tryDetach(isWanted, isClosed)) {
            stay(isClosed ? "it is closed" : "it has been idle, and has given its rings back", 0);
        }
    }

    private void stay(String why, long restNanos) {
        reason = why;
        endMeeting();
        if (memory != null) {
            memory.release().run();
            memory = null;
        }
        if (phase.get() != Phase.CLOSED || !isReported) {
            report(StreamPath.SOCKET, why);
        }
        isReported = false;
        restsUntil = System.nanoTime() + restNanos;
        phase.updateAndGet(now -> now == Phase.CLOSED ? now : Phase.ON_TCP);
    }

    private void endMeeting() {
        try (Meeting _ = meeting) {
            meeting = null;
        } catch (IOException e) {
            log("could not tidy up after its meeting: " + e);
        }
    }

    private void report(StreamPath path, String why) {
        log(path == StreamPath.SOCKET ? "stays on TCP, because " + why : "moves to " + path);
        try {
            if (Recorder.isOn()) {
                PathEvent.record(requireNonNull(ends), path, why);
            }
        } catch (OutOfMemoryError | LinkageError _) {
            // the event is dropped
        }
    }

    private void log(String what) {
        Ends both = requireNonNull(ends);
        settings.log().accept("the stream from " + both.local() + " to " + both.remote() + " " + what);
    }
}
