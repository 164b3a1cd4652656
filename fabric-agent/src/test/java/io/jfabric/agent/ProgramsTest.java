package io.jfabric.agent;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("slow")
class ProgramsTest {
    @ParameterizedTest
    @EnumSource
    void withNothingButTheAgentItsBytesTakeSharedMemory(Program program, @TempDir Path directory) throws IOException {
        try (Deployment deployment = new Deployment(
                program, directory, Child.AGENT + "=nio", "-XX:TieredStopAtLevel=1", "-Djfabric.streams.eager=on")) {
            while (deployment.run(100).written() > Deployment.SIZE / 10.0) {
                // the test's time limit catches a stream that never moves
            }
            assertThat(List.of(deployment.client.rings(), deployment.server.rings()))
                    .allMatch(count -> count > 0);
        }
    }
}
