package io.jfabric.fabtests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.standin.Snippets;
import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the programs of the README, and of the last release's. The one that needs Netty is run in {@code fabric-netty}. */
@ParameterizedClass
@ValueSource(strings = {"README.md", Snippets.RELEASED_README})
class ReadmeTest {
    @Parameter
    String readme;

    @TempDir
    private Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"", "tcp"})
    void twoProcessesExchangeAnAddressAndAMessage(String provider) throws Exception {
        ProcessBuilder hello =
                Run.java(Snippets.saveProgram(readme, "Hello.java", directory).toString());
        hello.environment().put("FI_PROVIDER", provider);
        Process receiver = hello.start();
        try {
            hello.command().add(receiver.inputReader().readLine());
            assertThat(Run.of(hello.start()).success()).containsExactly("[1.5, 2.5]");
            assertThat(Run.of(receiver).success()).containsExactly("[1.5, 2.5]");
        } finally {
            receiver.destroyForcibly();
        }
    }

    @Test
    void fourRanksAddUp() throws Exception {
        ProcessBuilder job = Run.command("run -n 4 --");
        job.command()
                .addAll(Run.java(Snippets.saveProgram(readme, "Sum.java", directory)
                                .toString())
                        .command());
        assertThat(Run.of(job.start()).success())
                .containsExactlyInAnyOrderElementsOf(IntStream.range(0, 4)
                        .mapToObj(rank -> "rank " + rank + " of 4: the sum is 10")
                        .toList());
    }

    @Test
    void noProgramIsLeftOut() throws IOException {
        assertThat(Snippets.blocks(Pattern.quote(readme)))
                .extracting(Snippets.Block::title)
                .isSubsetOf(
                        "Hello.java",
                        "Sum.java",
                        readme.equals(Snippets.RELEASED_README) ? "Connect.java" : "Sum.java");
    }
}
