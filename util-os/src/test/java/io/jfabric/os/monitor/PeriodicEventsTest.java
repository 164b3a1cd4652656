package io.jfabric.os.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.os.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import jdk.jfr.Event;
import jdk.jfr.Recording;
import org.junit.jupiter.api.Test;

class PeriodicEventsTest {
    private static final Semaphore BEGUN = new Semaphore(0);
    private static final Semaphore GO_ON = new Semaphore(0);

    /** Holds up the initialisation of its subclass. */
    abstract static class Slow extends Event {
        static {
            BEGUN.release();
            GO_ON.acquireUninterruptibly();
        }
    }

    static final class Sample extends Slow {}

    @Test
    void aHookMayBeAddedWhileAnotherThreadRecordsTheFirstEvent() throws InterruptedException {
        PeriodicEvents events = new PeriodicEvents(Set.of(new Subject() {
            @Override
            public String type() {
                return "Sample";
            }

            @Override
            public List<Class<?>> periodicEvents() {
                return List.of(Sample.class);
            }
        }));
        Recording recording = new Recording();
        recording.start();
        FutureTask<Void> program = new FutureTask<>(() -> new Sample().commit(), null);
        FutureTask<Void> monitor = new FutureTask<>(events::addHooks, null);
        Threads.daemon("program", program).start();
        BEGUN.acquire();
        Threads.daemon("monitor", monitor).start();
        Thread.sleep(500); // for it to come to the class
        GO_ON.release();
        assertThat(program).succeedsWithin(Duration.ofSeconds(30));
        assertThat(monitor).succeedsWithin(Duration.ofSeconds(30));
        events.close();
        recording.close();
    }
}
