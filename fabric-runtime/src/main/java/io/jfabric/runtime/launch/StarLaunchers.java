package io.jfabric.runtime.launch;

import static io.jfabric.runtime.launch.Launchers.text;
import static io.jfabric.runtime.launch.Launchers.variable;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the variables of the launchers that offer no way to meet, and works out where their {@link Star} has its centre. */
final class StarLaunchers {
    /** Above the ports that Linux gives out by itself. */
    private static final int FIRST_PORT = 61_000;

    private static final int PORTS = 4000;
    private static final int PORTS_TRIED = 4;

    private StarLaunchers() {}

    static Rendezvous torchrun() {
        int size = variable("WORLD_SIZE");
        boolean oneHost = text("LOCAL_WORLD_SIZE").equals(text("WORLD_SIZE"));
        String id = String.join(
                " ",
                text("MASTER_ADDR"),
                text("MASTER_PORT"),
                text("TORCHELASTIC_RUN_ID"),
                text("TORCHELASTIC_RESTART_COUNT"));
        return size == 1
                ? new Launchers.Alone()
                : star(variable("RANK"), size, oneHost ? null : text("MASTER_ADDR"), id);
    }

    static Rendezvous srun() {
        int size = variable("SLURM_STEP_NUM_TASKS");
        String host = text("SLURM_STEP_NUM_NODES").equals("1") ? null : firstHost(text("SLURM_STEP_NODELIST"));
        return size == 1
                ? new Launchers.Alone()
                : star(variable("SLURM_PROCID"), size, host, text("SLURM_JOB_ID") + "." + text("SLURM_STEP_ID"));
    }

    /** Returns the first name in one of Slurm's lists, such as {@code rack[1-2]-node[07,09-12],login}. */
    static String firstHost(String list) {
        return list.replaceAll("\\[(\\d+)[^]]*]", "$1").split(",", -1)[0];
    }

    private static Rendezvous star(int rank, int size, @Nullable String host, String id) {
        Launchers.claimLauncher();
        int given = JobSettings.PORT.get(Map.of()).intValue();
        int first = FIRST_PORT + Math.floorMod(id.hashCode() * PORTS_TRIED, PORTS);
        return new Star(
                rank,
                size,
                new RankZeroPort(
                        host,
                        given != 0
                                ? List.of(given)
                                : IntStream.range(first, first + PORTS_TRIED)
                                        .boxed()
                                        .toList(),
                        id + " " + size + " " + JobSettings.KEY.get(Map.of())));
    }
}
