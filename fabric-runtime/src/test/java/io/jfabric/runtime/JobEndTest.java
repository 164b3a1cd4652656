package io.jfabric.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Jobs of real processes whose launchers only set variables, and how they end. */
@Tag("slow")
class JobEndTest {
    @TempDir
    Path directory;

    private Map<String, String> variables(String launcher, String rank) {
        String id = Integer.toString(directory.hashCode());
        return switch (launcher) {
            case "torchrun" ->
                Map.of(
                        "TORCHELASTIC_RUN_ID",
                        id,
                        "RANK",
                        rank,
                        "WORLD_SIZE",
                        "3",
                        "LOCAL_WORLD_SIZE",
                        "3",
                        "MASTER_ADDR",
                        "127.0.0.1",
                        "MASTER_PORT",
                        "29500");
            case "srun" ->
                Map.of(
                        "SLURM_JOB_ID",
                        id,
                        "SLURM_STEP_ID",
                        "0",
                        "SLURM_PROCID",
                        rank,
                        "SLURM_STEP_NUM_TASKS",
                        "3",
                        "SLURM_STEP_NUM_NODES",
                        "1");
            default -> Map.of("FI_JOB_DIR", directory.toString(), "FI_JOB_RANK", rank, "FI_JOB_SIZE", "3");
        };
    }

    @ParameterizedTest
    @CsvSource({
        "torchrun, ends, 0",
        "srun, ends, 0",
        "torchrun, aborts, 7",
        "srun, throws, 1",
        "torchrun, catches, 0",
        "torchrun, fails-in-pool, 1",
        "directory, throws, 1",
        "directory, aborts, 7",
        "directory, dies, 1"
    })
    void everyRankExitsWithTheJobsCode(String launcher, String end, int code) throws Exception {
        List<Process> ranks = new ArrayList<>();
        try {
            for (String rank : List.of("2", "1", "0")) {
                ProcessBuilder process = Launch.java(Ending.class, variables(launcher, rank), end);
                process.command().add(1, "-Duser.home=" + directory);
                ranks.add(process.start());
            }
            for (Process rank : ranks) {
                assertThat(rank.waitFor(Duration.ofSeconds(60))).isTrue();
                String output = rank.inputReader().readAllAsString();
                assertThat(rank.exitValue()).as(output).isEqualTo(code);
                if (code == 0) {
                    assertThat(output).contains("sum 6").doesNotContain("jfabric:");
                }
            }
        } finally {
            ranks.forEach(Process::destroyForcibly);
        }
    }
}
