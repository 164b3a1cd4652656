package io.jfabric.fabtests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.os.monitor.Monitor;
import io.jfabric.runtime.Job;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A program that no tool watches starts neither JMX nor the flight recorder, and needs neither's module. */
class UnwatchedTest {
    /** Lives through a tick of the monitor, and then waits for that thread's end. */
    public static void main(String[] arguments) throws InterruptedException {
        Thread monitor;
        try (Job job = Job.join()) {
            job.world().barrier();
            job.completions().await(_ -> {}, 1, Duration.ofMillis(1));
            monitor = Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> thread.getName().equals(Monitor.THREAD))
                    .findAny()
                    .orElseThrow();
            Thread.sleep(Monitor.TICK.plusMillis(200));
        }
        monitor.join();
        IO.println("done");
    }

    @Test
    void nothingHeavyIsLoaded() throws Exception {
        List<String> output = Run.of(Run.java("-Xlog:class+load", UnwatchedTest.class.getName())
                        .start())
                .success();
        assertThat(output).contains("done").anyMatch(line -> line.contains("MBeanServerFactory"));
        assertThat(output)
                .filteredOn(line -> line.matches(".* (jdk\\.jfr\\.(internal|Event)|com\\.sun\\.jmx\\.mbeanserver).*"))
                .isEmpty();
    }

    @Test
    void aRuntimeWithoutEitherModuleWorks() throws Exception {
        assertThat(Run.of(Run.java("--limit-modules", "java.base,jdk.net", UnwatchedTest.class.getName())
                                .start())
                        .success())
                .containsExactly("done");
    }
}
