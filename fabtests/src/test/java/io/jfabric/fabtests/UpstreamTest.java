package io.jfabric.fabtests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.standin.Emulator;
import io.jfabric.standin.Loopback;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Against libfabric's own fabtests on the emulator, if {@code LIBFABRIC_FABTESTS} names the folder that has those programs. */
@Tag("slow")
@EnabledIfEnvironmentVariable(named = "LIBFABRIC_FABTESTS", matches = ".+")
class UpstreamTest {
    @TempDir
    private Path network;

    private Process start(ProcessBuilder builder) throws IOException {
        Emulator.on(network).accept(builder);
        return builder.start();
    }

    static Stream<Arguments> runs() {
        String brief = " -S l:1,4096,20000,1048576 -I 21 -W 7 -w 9";
        return Stream.of(
                        "rdm",
                        "rdm_pingpong -v" + brief,
                        "rdm_tagged_pingpong -v" + brief,
                        "rdm_tagged_pingpong -I 3",
                        "rdm_tagged_bw -v -S 200000 -I 21 -W 7 -w 9",
                        "rdm_tagged_bw -S 8",
                        "rma_bw -o write -v" + brief,
                        "rma_bw -o read -v" + brief,
                        "rma_bw -o writedata -v" + brief,
                        "rma_bw -o writedata -S 8 -I 128",
                        "rma_bw -o read -W 2 -I 3")
                .flatMap(line -> Stream.of("-b", "-E")
                        .flatMap(option -> Stream.of(true, false).map(weServe -> Arguments.of(line, option, weServe))));
    }

    @ParameterizedTest
    @MethodSource("runs")
    void theyPairInEitherRole(String line, String option, boolean weServe) throws Exception {
        int port = Loopback.freePort();
        String server = line + " -p efa -f efa " + option + "=" + port;
        String client = server + " 127.0.0.1";
        Process ours = start(Run.command(weServe ? server + " -s 127.0.0.1" : client));
        if (weServe) {
            EmulatorTest.awaitListener(ours, port);
        }
        Process theirs = start(new ProcessBuilder(
                (System.getenv("LIBFABRIC_FABTESTS") + "/fi_" + (weServe ? client : server + " -O 127.0.0.1"))
                        .split(" ")));
        try {
            List<String> out = Run.of(ours).success();
            assertThat(Run.of(theirs).success()).hasSizeGreaterThanOrEqualTo(out.size());
        } finally {
            theirs.destroyForcibly();
        }
    }
}
