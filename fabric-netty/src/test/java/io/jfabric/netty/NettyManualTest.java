package io.jfabric.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.standin.Snippets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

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
                        "\\.ci/released/docs/netty\\.md|fabric-streams/src/main/.*\\.java", surroundings, directory))
                .isGreaterThan(3);
    }

    static List<Snippets.Block> programs() throws IOException {
        return Snippets.blocks("docs/sockets\\.md");
    }

    @ParameterizedTest
    @MethodSource("programs")
    void aProgramOfTheManualPrintsWhatItShows(Snippets.Block program, @TempDir Path directory) throws Exception {
        assertThat(run(program.save(directory), directory))
                .isEqualTo(program.output().lines().toList());
    }

    @Test
    void theReleasedReadmesProgramConnects(@TempDir Path directory) throws Exception {
        assertThat(run(Snippets.saveProgram(Snippets.RELEASED_README, "Connect.java", directory), directory))
                .containsAnyOf("SOCKET", "SHM");
    }

    private static List<String> run(Path source, Path directory) throws Exception {
        Path output = directory.resolve("output");
        Process program = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "--class-path",
                        System.getProperty("java.class.path"),
                        source.toString())
                .redirectError(directory.resolve("errors").toFile())
                .redirectOutput(output.toFile())
                .start();
        try {
            int status = program.waitFor();
            assertThat(status)
                    .as("%s", Files.readString(directory.resolve("errors")))
                    .isZero();
            return Files.readAllLines(output);
        } finally {
            program.destroyForcibly();
        }
    }
}
