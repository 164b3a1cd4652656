package io.jfabric.os.monitor;

import io.jfabric.os.Heap;
import io.jfabric.os.Log;
import io.jfabric.os.Threads;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The subjects of this process, and the thread that looks after them once a second for as long as there are any. */
public final class Monitor implements Runnable {
    /** The thread's name, by which a tool finds the processes that have subjects. Linux keeps 15 characters of it. */
    public static final String THREAD = "jfabric-monitor";

    /** The time between two ticks. */
    public static final Duration TICK = Duration.ofSeconds(1);

    private static final Duration SAVING_TIME = Duration.ofSeconds(10);
    private static final int GLANCES = 100;
    private static final Set<Subject> SUBJECTS = ConcurrentHashMap.newKeySet();
    private static boolean isRunning;

    private @Nullable Beans beans;
    private @Nullable PeriodicEvents events;

    private Monitor() {}

    /** Starts to show a subject. */
    public static void add(Subject subject) {
        SUBJECTS.add(subject);
        start();
        record(subject);
    }

    /** Records a subject for the last time, and shows it no more. */
    public static void remove(Subject subject) {
        if (SUBJECTS.remove(subject)) {
            record(subject);
        }
    }

    private static void record(Subject subject) {
        try {
            if (Recorder.isOn()) {
                subject.periodicEvents().forEach(subject::record);
            }
        } catch (OutOfMemoryError | LinkageError _) {
            // opening and closing matter more
        }
    }

    /** Writes the flight recordings that the JVM's exit would write, for a process that is about to halt. */
    public static void saveRecordings() {
        try {
            if (Recorder.isOn()) {
                Thread saver = Threads.daemon("jfabric-recordings", () -> {
                    try {
                        SUBJECTS.forEach(Monitor::record);
                    } finally {
                        Recordings.save();
                    }
                });
                saver.start();
                boolean _ = Threads.join(saver, SAVING_TIME);
            }
        } catch (OutOfMemoryError | LinkageError _) {
            // which may be why the process ends, and must not keep it from that
        }
    }

    /**
     * Reads state that another thread may be changing, without its lock, and again if a change has made the reader throw.
     * The reader must write nothing, and must follow no chain of links, which might have a loop for a moment.
     */
    public static <T> T glance(Supplier<T> reader) {
        for (int tries = 1; ; tries++) {
            try {
                return reader.get();
            } catch (RuntimeException e) {
                if (tries == GLANCES) {
                    throw e;
                }
            }
        }
    }

    private static synchronized void start() {
        if (!isRunning) {
            try {
                Thread thread = Threads.daemon(THREAD, new Monitor());
                thread.setContextClassLoader(Monitor.class.getClassLoader());
                thread.start();
                isRunning = true;
            } catch (OutOfMemoryError noThread) {
                // the program works without it, and the next subject tries again
            }
        }
    }

    private static synchronized boolean goesOn() {
        isRunning = !SUBJECTS.isEmpty();
        return isRunning;
    }

    @Override
    public void run() {
        look(false);
        do {
            var _ = Thread.interrupted(); // only the end of the last subject ends this thread
            LockSupport.parkNanos(TICK.toNanos());
            look(true);
        } while (goesOn());
        if (beans != null) {
            beans.show(Set.of());
        }
        if (events != null) {
            events.close();
        }
    }

    private void look(boolean isTick) {
        try {
            if (Recorder.isOn()) {
                events = events == null ? new PeriodicEvents(SUBJECTS) : events;
                events.addHooks();
            }
            if (isTick) {
                tick();
            }
        } catch (RuntimeException e) {
            new Log("io.jfabric").log(Level.WARNING, "cannot show the state of this process", e);
        } catch (OutOfMemoryError | LinkageError shortage) {
            // the program's own threads will hear of it, and the next tick tries again
        }
    }

    private void tick() {
        for (Subject subject : SUBJECTS) {
            subject.tick();
        }
        if (beans == null && ModuleLayer.boot().findModule("java.management").isPresent()) {
            Heap.checkRoomForClasses();
            beans = new Beans();
        }
        if (beans != null) {
            beans.show(SUBJECTS);
        }
    }
}
