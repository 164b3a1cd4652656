package io.jfabric.runtime.launch;

import static io.jfabric.runtime.launch.Launchers.text;
import static io.jfabric.runtime.launch.Launchers.variable;

import java.net.InetAddress;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads the variables of the launchers that offer no way to meet, and works out where their {@link Star} has its centre. */
final class StarLaunchers {
    /** Above the ports that Linux gives out by itself. */
    private static final int FIRST_PORT = 61_000;

    private static final int PORTS = 4000;
    private static final int PORTS_TRIED = 4;

    private StarLaunchers() {}

    /** The count of restarts is no part of the id, since each node counts only its own. */
    static Rendezvous torchrun() {
        boolean oneHost = text("LOCAL_WORLD_SIZE").equals(text("WORLD_SIZE"));
        String id = String.join(" ", text("MASTER_ADDR"), text("MASTER_PORT"), text("TORCHELASTIC_RUN_ID"));
        return star(
                "RANK",
                variable("WORLD_SIZE"),
                oneHost ? List.of() : List.of(text("MASTER_ADDR")),
                RankZeroPort::lookUp,
                id);
    }

    /** The step's list is sorted. Rank 0 is mostly on its first node, or on that of a heterogeneous job's first part. */
    static Rendezvous srun() {
        List<String> nodes = SlurmNodes.expand(text("SLURM_STEP_NODELIST")).toList();
        Stream<String> likeliest = SlurmNodes.expand(
                        text("SLURM_JOB_NODELIST_HET_GROUP_0") + "," + text("SLURM_JOB_NODELIST_PACK_GROUP_0"))
                .filter(nodes::contains)
                .limit(1);
        return star(
                "SLURM_PROCID",
                variable("SLURM_STEP_NUM_TASKS"),
                nodes.size() <= 1
                        ? List.of()
                        : Stream.concat(likeliest, nodes.stream()).distinct().toList(),
                new SlurmNodes()::addressesOf,
                text("SLURM_JOB_ID") + "." + text("SLURM_STEP_ID"));
    }

    private static Rendezvous star(
            String rankVariable,
            int size,
            List<String> hosts,
            Function<String, List<InetAddress>> resolver,
            String id) {
        if (size == 1) {
            return new Launchers.Alone();
        }
        int rank = variable(rankVariable);
        Launchers.claimLauncher();
        int given = JobSettings.PORT.get(Map.of()).intValue();
        int first = FIRST_PORT + Math.floorMod(id.hashCode() * PORTS_TRIED, PORTS);
        List<Integer> ports = given != 0
                ? List.of(given)
                : IntStream.range(first, first + PORTS_TRIED).boxed().toList();
        return new Star(rank, size, new RankZeroPort(hosts, resolver, ports, JobKey.of(id)));
    }
}
