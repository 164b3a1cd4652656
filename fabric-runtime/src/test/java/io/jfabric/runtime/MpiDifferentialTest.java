package io.jfabric.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.Hints;
import io.jfabric.runtime.MpiScript.Mistake;
import io.jfabric.standin.Toolchain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Plays the same seeded programs under MPICH and on jfabric. {@code -Djfabric.test.mpiScripts=2000} makes it the long run. */
@Timeout(value = 1, unit = TimeUnit.HOURS)
class MpiDifferentialTest {
    private static final int MAX_RANKS = 7;
    private static final int SCRIPTS = Integer.getInteger("jfabric.test.mpiScripts", 56);
    private static final boolean IS_LONG = SCRIPTS > 100;
    private static final Duration PATIENCE = Duration.ofMinutes(IS_LONG ? 20 : 3);
    private static final String UNSHARE = "unshare --user --map-root-user --net";

    /** Starts the ranks by turns in two network namespaces. Its arguments are the number of ranks and their command. */
    private static final String TWO_HOSTS = """
            source ../fabtests/src/test/sh/second-host
            second_host 1200
            export FI_JOB_SIZE=$1
            for ((rank = 0; rank < $1; rank++)); do
                if ((rank % 2)); then on=("${there[@]}"); else on=(env); fi
                FI_JOB_RANK=$rank "${on[@]}" timeout 1200 "${@:2}" &
                started+=($!)
            done
            for rank in "${started[@]:1}"; do wait "$rank" || exit; done
            """;

    @TempDir
    static Path directory;

    private static final Map<Integer, List<List<String>>> UNDER_MPI = new HashMap<>();

    private static List<String> scriptsFor(int size) {
        int first = Integer.getInteger("jfabric.test.seed", 0);
        return IntStream.range(first, first + SCRIPTS)
                .filter(seed -> seed % MAX_RANKS == size - 1)
                .boxed()
                .flatMap(seed -> new MpiScript(seed, size, null).lines.stream())
                .toList();
    }

    private static void run(ProcessBuilder command) throws Exception {
        Path log = Files.createTempFile(directory, "log", "");
        Process process =
                command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
        try {
            assertThat(process.waitFor(PATIENCE) && process.exitValue() == 0)
                    .as(Files.readString(log))
                    .isTrue();
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }

    private static boolean works(String command) throws Exception {
        return new ProcessBuilder("sh", "-c", command).start().waitFor() == 0;
    }

    private static List<List<String>> outputs(String prefix, int size) throws IOException {
        List<List<String>> all = new ArrayList<>();
        for (int rank = 0; rank < size; rank++) {
            all.add(Files.readAllLines(Path.of(prefix + rank)));
        }
        return all;
    }

    private static List<List<String>> underMpi(int size) throws Exception {
        String player = directory.resolve("player").toString();
        if (UNDER_MPI.isEmpty()) {
            Toolchain.requireCompiler();
            Toolchain.require(
                    works(
                            "command -v mpicc.mpich mpiexec.hydra && echo '#include <mpi.h>' | mpicc.mpich -E -xc - >/dev/null"),
                    "MPICH");
            run(new ProcessBuilder(
                    "mpicc.mpich",
                    "-O2",
                    "-Wall",
                    "-Wextra",
                    "-Werror",
                    "-rdynamic",
                    "-o",
                    player,
                    "src/test/c/player.c"));
        }
        if (!UNDER_MPI.containsKey(size)) {
            Path scripts = Files.write(directory.resolve("scripts-" + size), scriptsFor(size));
            ProcessBuilder mpi = new ProcessBuilder(
                    "mpiexec.hydra",
                    "-hosts",
                    "localhost",
                    "-n",
                    "" + size,
                    player,
                    scripts.toString(),
                    scripts + ".mpi");
            mpi.environment().put("UCX_TLS", "self,sm");
            run(mpi);
            UNDER_MPI.put(size, outputs(scripts + ".mpi", size));
        }
        return UNDER_MPI.get(size);
    }

    private static void compare(List<List<String>> expected, List<List<String>> actual) {
        for (int rank = 0; rank < expected.size(); rank++) {
            List<String> theirs = expected.get(rank);
            assertThat(theirs.getLast()).startsWith("end of script");
            int line = Arrays.mismatch(theirs.toArray(), actual.get(rank).toArray());
            if (line >= 0) {
                assertThat(actual.get(rank).get(line))
                        .as(
                                "rank %d of %d, before the %s",
                                rank,
                                expected.size(),
                                theirs.stream()
                                        .skip(line)
                                        .filter(text -> text.startsWith("end"))
                                        .findFirst()
                                        .orElseThrow())
                        .isEqualTo(theirs.get(line));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7})
    void theResultsAreMpisOnShmAndOnTcp(int size) throws Exception {
        List<List<String>> expected = underMpi(size);
        List<String> lines = scriptsFor(size);
        for (Hints hints : List.of(Ranks.SHM, Ranks.TCP)) {
            try (Ranks ranks = new Ranks(size, hints)) {
                compare(
                        expected,
                        Ranks.together(size, PATIENCE, rank -> () -> MpiPlayer.play(ranks.jobs.get(rank), lines)));
            }
        }
    }

    @Test
    void theResultsAreMpisAcrossTwoNamespaces() throws Exception {
        Toolchain.require(
                works(UNSHARE + " ip link add one type veth"), "iproute2, or the right to make a network namespace,");
        for (int size : IS_LONG ? IntStream.rangeClosed(2, MAX_RANKS).toArray() : new int[] {5}) {
            List<List<String>> expected = underMpi(size);
            String scripts = directory.resolve("scripts-" + size).toString();
            ProcessBuilder ranks =
                    Launch.java(MpiPlayer.class, Map.of("FI_JOB_DIR", scripts + ".job"), scripts, scripts + ".ours");
            ranks.command().addAll(0, List.of("bash", "-ec", TWO_HOSTS, "-", "" + size));
            ranks.command().addAll(0, List.of(UNSHARE.split(" ", -1)));
            run(ranks);
            compare(expected, outputs(scripts + ".ours", size));
        }
    }

    @Test
    void eachMistakeEndsInAnErrorThatNamesIt() throws Exception {
        for (int size : IS_LONG ? new int[] {2, 3, 5} : new int[] {3}) {
            Map<String, Mistake> files = new LinkedHashMap<>();
            for (int seed = 0; seed < (IS_LONG ? 4 : 1) * Mistake.values().length; seed++) {
                Mistake mistake = List.of(Mistake.values()).get(seed % Mistake.values().length);
                files.put(
                        Files.write(
                                        directory.resolve("wrong-" + size + "-" + seed),
                                        new MpiScript(100 * size + seed, size, mistake).lines)
                                .toString(),
                        mistake);
            }
            var _ = Ranks.together(size, PATIENCE, rank -> () -> {
                ProcessBuilder player = Launch.java(MpiPlayer.class, Map.of(), "" + rank, "" + size);
                player.command().addAll(files.keySet());
                run(player);
                return rank;
            });
            for (String file : files.keySet()) {
                assertThat(outputs(file + ".", size).toString())
                        .as("%s in %s", files.get(file), file)
                        .containsPattern(files.get(file).words);
            }
        }
    }
}
