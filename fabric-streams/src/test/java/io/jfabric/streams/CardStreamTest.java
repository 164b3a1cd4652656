package io.jfabric.streams;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.standin.Emulator;
import io.jfabric.standin.Jvm;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** Runs {@link StreamTest} in a process that is on the emulator. */
@Tag("slow")
class CardStreamTest {
    public static void main(String[] arguments) {
        SummaryGeneratingListener results = new SummaryGeneratingListener();
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(DiscoverySelectors.selectClass(StreamTest.class))
                                .build(),
                        results);
        results.getSummary()
                .getFailures()
                .forEach(failure -> failure.getException().printStackTrace(System.err));
        IO.println(results.getSummary().getTestsSucceededCount() + " passed, "
                + results.getSummary().getTotalFailureCount() + " failed");
    }

    @Test
    void streamsPassTheirTestsOnACard(@TempDir Path network) throws IOException {
        ProcessBuilder launch = Jvm.of(CardStreamTest.class, List.of("-Djfabric.test.paths=CARD"));
        Emulator.on(network, "EFA_EMULATOR_REORDER=1").accept(launch);
        Process process = launch.start();
        try {
            assertThat(process.inputReader().readLine()).matches("[1-9]\\d+ passed, 0 failed");
        } finally {
            process.destroyForcibly();
        }
    }
}
