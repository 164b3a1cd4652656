package io.jfabric.fabtests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.standin.Emulator;
import io.jfabric.standin.Loopback;
import io.jfabric.standin.Toolchain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The command line on the stand-in for an EFA card. */
@Tag("slow")
class EmulatorTest {
    @TempDir
    private Path network;

    private Process start(ProcessBuilder builder, String... variables) throws IOException {
        Emulator.on(network, variables).accept(builder);
        return builder.start();
    }

    @Test
    void aCardComesBeforeTheSoftFabricAndWithoutOneTheReasonIsGiven() throws Exception {
        assertThat(Run.of(start(Run.command("info -p efa"))).success())
                .containsSubsequence("    fabric: efa", "    domain: efa_0-rdm", "    fabric: efa-soft");
        assertThat(Run.of(start(Run.command("info -p efa -f efa"), "EFA_EMULATOR_DIR="))
                        .failure(1))
                .contains("no EFA card");
    }

    @Test
    void aCardThatCannotBeUsedIsWarnedOfOnceWithTheRemedy() throws Exception {
        Run run = Run.of(start(Run.command("info -p efa"), "EFA_EMULATOR_MEMLOCK=65536"));
        assertThat(run.out()).contains("    fabric: efa-soft").doesNotContain("    fabric: efa");
        assertThat(run.err())
                .filteredOn(line -> line.startsWith("WARNING"))
                .singleElement()
                .asString()
                .contains("efa_0", "ulimit -l");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void libfabricsOwnPingPongIsAtTheOtherEnd(boolean weServe) throws Exception {
        Toolchain.require(Files.exists(Path.of("/usr/bin/fi_pingpong")), "libfabric-bin");
        int port = Loopback.freePort();
        String flags = " -p efa -e rdm -m tagged -c -S all";
        String server = flags + " -B " + port;
        String client = flags + " -P " + port + " 127.0.0.1";
        String debian =
                "/usr/lib/" + System.getProperty("os.arch").replace("amd64", "x86_64") + "-linux-gnu/libfabric.so.1";
        Process ours = start(Run.command("pingpong -s 127.0.0.1" + (weServe ? server : client)));
        if (weServe) {
            awaitListener(ours, port);
        }
        Process theirs = start(new ProcessBuilder(
                ("env LD_PRELOAD=" + debian + " /usr/bin/fi_pingpong" + (weServe ? client : server)).split(" ")));
        try {
            assertThat(Run.of(ours).success()).hasSize(47);
            assertThat(Run.of(theirs).success()).hasSize(47);
        } finally {
            theirs.destroyForcibly();
        }
    }

    /** libfabric's clients do not try twice. */
    static void awaitListener(Process server, int port) throws Exception {
        String listening = "(?s).*:%04X [0-9A-F]+:0000 0A .*".formatted(port);
        while (server.isAlive()
                && !(Files.readString(Path.of("/proc/net/tcp")) + Files.readString(Path.of("/proc/net/tcp6")))
                        .matches(listening)) {
            Thread.sleep(20);
        }
    }

    @ParameterizedTest
    @CsvSource({"rdm, Hello from Client!", "rdm_tagged_bw -S 8 -I 9 -w 1 -v, p99.9"})
    void twoOfOurOwnFindEachOtherOutOnACard(String test, String expected) throws Exception {
        String line = test + " -p efa -f efa -s 127.0.0.1 -E=" + Loopback.freePort();
        Process server = start(Run.command(line));
        try {
            assertThat(Run.of(start(Run.command(line + " 127.0.0.1"))).success().getFirst())
                    .contains(expected);
            assertThat(Run.of(server).success().getFirst()).contains(expected);
        } finally {
            server.destroyForcibly();
        }
    }
}
