package io.jfabric.fabtests;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.standin.Gpu;
import io.jfabric.standin.Loopback;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class CommandLineTest {

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rdm_pingpong --memory heap",
                "fi_rdm_tagged_pingpong --memory shared --threading safe",
                "rdm_bw -j 0",
                "rdm_cntr_pingpong",
                "rdm_bw_mt -U",
                "rma_pingpong -o writedata --memory shared",
                "rma_bw -o write --memory heap",
                "rma_bw -o writedata",
                "rma_bw -o read --memory shared",
                "rdm_tagged_bw --memory SHARED -W 7"
            })
    void aCheckedPairPrintsALinePerSize(String test) throws Exception {
        List<String> lines = Run.fabtests(test + " -p shm -S l:0,41,16385,1M -I 50 -w 5 -v --pair")
                .success();
        assertThat(lines.getFirst())
                .startsWith("bytes   iters   total       time     MB/sec    usec/xfer   Mxfers/sec");
        assertThat(lines.stream()
                        .skip(1)
                        .map(line -> line.substring(0, 16).strip().replaceAll(" +", " ")))
                .containsExactly("0 50", "41 50", "16385 50", "1m 50");
    }

    @ParameterizedTest
    @ValueSource(strings = {"rdm_pingpong", "rdm_bw_mt"})
    void csvEndsWithRisingPercentiles(String test) throws Exception {
        List<String> lines = Run.fabtests(test + " -p shm -S 8 -I 500 -w 5 --format CSV --pair")
                .success();
        assertThat(Arrays.stream(lines.getLast().split(",", -1))
                        .skip(7)
                        .map(Double::valueOf)
                        .toList())
                .hasSize(3)
                .isSorted()
                .allMatch(micros -> micros > 0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"atomic_lat --memory shared", "atomic_lat --memory heap", "rma_pingpong -S l:0,8"})
    void aTestOfOneSizePrintsOneLine(String test) throws Exception {
        assertThat(Run.fabtests(test + " -p shm -I 500 -w 5 -v --pair").success())
                .hasSize(2)
                .last()
                .asString()
                .startsWith("8 ");
    }

    @Test
    void conformanceEndsWithItsCounts() throws Exception {
        assertThat(Run.fabtests("conformance -p shm a8 P1").success())
                .last()
                .isEqualTo("4 passed, 0 failed, 4 skipped");
        assertThat(Run.fabtests("conformance -p shm Q").failure(2)).contains("no rule");
    }

    @Test
    void aClientMayStartBeforeItsServer() throws Exception {
        String line = "rdm_bw -S 8 -I 10 -w 0 -b=" + Loopback.freePort();
        Process client = Run.command(line + " 127.0.0.1").start();
        assertThat(Run.fabtests(line).success()).hasSize(2);
        assertThat(Run.of(client).success()).hasSize(2);
    }

    @Test
    void sidesWithOtherOptionsBothSaySo() throws Exception {
        String line = "rdm_bw -b=" + Loopback.freePort();
        Process client = Run.command(line + " -S 16 127.0.0.1").start();
        assertThat(Run.fabtests(line + " -S 8").failure(1)).contains("same options");
        assertThat(Run.of(client).failure(1)).contains("same options");
    }

    @Test
    void theDeathOfOneSideEndsTheOther() throws Exception {
        Process first =
                Run.command("rdm_pingpong -S l:8,64M -I 20000 -w 0 --pair").start();
        assertThat(first.inputReader().readLine()).startsWith("bytes");
        first.children().forEach(ProcessHandle::destroyForcibly);
        assertThat(Run.of(first).failure(1)).containsAnyOf("died", "has gone", "has closed");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "''|Missing",
                "nonsense|nonsense",
                "rdm_bw -S 4x|4x",
                "rdm_bw -I 0|-I",
                "atomic_lat -S 4|one size",
                "rma_pingpong -o read|round trip",
                "rdm_bw --pair localhost|HOST",
                "info -c FI_MAGIC|FI_MAGIC"
            })
    void aWrongCommandLineExitsWithTwo(String line, String named) throws Exception {
        Run run = Run.fabtests(line);
        assertThat(run.failure(2)).contains(named);
        assertThat(run.out()).isEmpty();
    }

    @Test
    void infoListsMatchesOrTheReasonsForNone() throws Exception {
        assertThat(Run.fabtests("info -p shm -c fi_tagged|MSG").success())
                .startsWith("provider: shm", "    fabric: shm", "    domain: shm");
        assertThat(Run.fabtests("info -p shm -c FI_REMOTE_COMM").failure(1)).contains("shm: lacks REMOTE_COMM");
    }

    @Test
    void theEnvironmentCanExcludeAProvider() throws Exception {
        ProcessBuilder builder = Run.command("info -p shm");
        builder.environment().put("FI_PROVIDER", "^shm");
        assertThat(Run.of(builder.start()).failure(1)).contains("FI_PROVIDER=^shm");
    }

    @ParameterizedTest
    @EnumSource
    void deviceMemoryPassesItsChecks(Gpu gpu) throws Exception {
        ProcessBuilder builder =
                Run.command("rdm_tagged_pingpong -p shm -S l:0,8,4k,1M -I 20 -w 2 -v --pair -D " + gpu.install());
        builder.command().add(1, "-Djna.library.path=" + Gpu.DIRECTORY);
        assertThat(Run.of(builder.start()).success()).hasSize(5);
    }

    @Test
    void withNoDriverHmemIsOfferedAndItsUseSaysWhyNot() throws Exception {
        assertThat(Run.fabtests("info -p shm -c FI_HMEM").success()).contains("provider: shm");
        ProcessBuilder builder = Run.command("rdm_tagged_pingpong -p shm -D cuda -v --pair");
        builder.environment().put("CUDA_VISIBLE_DEVICES", "");
        assertThat(Run.of(builder.start()).failure(1)).hasLineCount(1).contains("cuda is not available");
    }

    @Test
    void everyTestsHelpEndsWithAnExampleThatParses() {
        Fabtests.commandLine().getSubcommands().values().stream()
                .filter(test -> !test.getCommandName().equals("completion"))
                .forEach(test -> {
                    String[] words = test.getCommandSpec()
                            .usageMessage()
                            .footer()[0]
                            .replaceAll("#.*", "")
                            .strip()
                            .split(" +", -1);
                    assertThat(Fabtests.commandLine()
                                    .parseArgs(Arrays.copyOfRange(words, 1, words.length))
                                    .subcommand()
                                    .commandSpec()
                                    .name())
                            .isEqualTo(test.getCommandName());
                });
    }

    @Test
    void itKnowsItsVersionAndCompletesItsOptions() throws Exception {
        assertThat(Run.fabtests("--version").success())
                .singleElement()
                .asString()
                .matches("jfabric \\d+\\.\\d+\\.\\d+.*");
        assertThat(String.join("\n", Run.fabtests("completion").success())).contains("rdm_tagged_bw", "--pin-core");
    }
}
