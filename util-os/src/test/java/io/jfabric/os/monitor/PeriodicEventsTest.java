package io.jfabric.os.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.os.Threads;
import java.time.Duration;
import java.util.List;
import java.util.Set;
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
        Thread program = Threads.daemon("program", () -> new Sample().commit());
        Thread monitor = Threads.daemon("monitor", events::addHooks);
        program.start();
        BEGUN.acquire();
        monitor.start();
        Thread.sleep(500); // for it to come to the class
        GO_ON.release();
        assertThat(Threads.join(program, Duration.ofSeconds(30)) && Threads.join(monitor, Duration.ofSeconds(30)))
                .isTrue();
        events.close();
        recording.close();
    }
}
