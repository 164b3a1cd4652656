package io.jfabric.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.standin.Snippets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NettyManualTest {
    @Test
    void everySnippetCompiles(@TempDir Path directory) throws IOException {
        String surroundings = """
        import io.grpc.*; import io.grpc.netty.*; import io.jfabric.netty.*; import io.jfabric.streams.*;
        import io.netty.channel.*; import java.net.*; import java.nio.channels.*; import java.time.*;
        import java.nio.channels.spi.*; import java.util.*; import java.util.function.*;
        import org.apache.arrow.flight.*;
        class Snippets {
            BindableService greeter; EventLoopGroup group; ManagedChannel channel;
            org.apache.arrow.memory.BufferAllocator allocator; Location location; FlightProducer producer;
        """;
        assertThat(Snippets.compile(
                        "(\\.ci/released/)?docs/(netty|sockets)\\.md|fabric-streams/src/main/.*\\.java", surroundings, directory))
                .isGreaterThan(5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"README.md", Snippets.RELEASED_README})
    void theReadmesProgramConnects(String readme, @TempDir Path directory) throws Exception {
        Path output = directory.resolve("output");
        Process program = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "--class-path",
                        System.getProperty("java.class.path"),
                        Snippets.saveProgram(readme, "Connect.java", directory).toString())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(program.waitFor()).isZero();
            assertThat(Files.readAllLines(output)).containsAnyOf("SOCKET", "SHM");
        } finally {
            program.destroyForcibly();
        }
    }
}
