package io.jfabric.runtime.launch;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.os.Linux;
import io.jfabric.spi.Setting;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds out what has started this process. */
public final class Launchers {
    public static final Setting<String> DIRECTORY =
            Setting.text("FI_JOB_DIR", "", "A directory that all ranks share, for a job without a launcher.");
    public static final Setting<String> RANK =
            Setting.text("FI_JOB_RANK", "", "This process's rank in such a job, from 0.");
    public static final Setting<String> SIZE = Setting.text("FI_JOB_SIZE", "", "The number of ranks in such a job.");
    public static final Setting<String> PMIX_LIBRARY =
            Setting.text("FI_JOB_PMIX", "libpmix.so.2", "The PMIx library, for a job under Open MPI's mpirun.");

    public static final Setting<Long> PORT = Setting.size(
            "FI_JOB_PORT",
            0,
            0,
            65_535,
            "The port of rank 0 under torchrun or a plain srun. 0 works one out from the job's id.");
    public static final Setting<String> KEY =
            Setting.text("FI_JOB_KEY", "", "A secret without which no process can join such a job.");

    /** Above the ports that Linux gives out by itself. */
    private static final int FIRST_PORT = 61_000;

    private static final int PORTS = 4000;
    private static final int PORTS_TRIED = 4;

    /** The variables by which launchers give the size of a job. */
    private static final List<String> SIZES = List.of("PMI_SIZE", "OMPI_COMM_WORLD_SIZE");

    private static final AtomicBoolean JOINED = new AtomicBoolean();

    private Launchers() {}

    /** Connects to the launcher, or else returns a job of one. */
    public static Rendezvous find() {
        String directory = DIRECTORY.get(Map.of());
        String rank = RANK.get(Map.of());
        String size = SIZE.get(Map.of());
        if (!(directory + rank + size).isEmpty()) {
            if (directory.isEmpty()) {
                throw new FabricException(Errno.EINVAL, "FI_JOB_RANK and FI_JOB_SIZE need FI_JOB_DIR too");
            }
            return new SharedDirectory(Path.of(directory), number(RANK.name(), rank), number(SIZE.name(), size));
        }
        if (System.getenv("TORCHELASTIC_RUN_ID") != null) {
            return underTorchrun();
        }
        if (System.getenv("PMI_FD") != null) {
            claimLauncher();
            return new Pmi(variable("PMI_FD"), variable("PMI_RANK"), variable("PMI_SIZE"));
        }
        if (System.getenv("PMIX_NAMESPACE") != null) {
            claimLauncher();
            return new Pmix(PMIX_LIBRARY.get(Map.of()));
        }
        if (System.getenv("MASTER_ADDR") != null
                && System.getenv("WORLD_SIZE") != null
                && System.getenv("RANK") != null) {
            return underTorchrun();
        }
        if (System.getenv("SLURM_STEP_NUM_TASKS") != null) {
            return underSrun();
        }
        if (System.getenv("PMI_PORT") != null
                || SIZES.stream().anyMatch(name -> System.getenv(name) != null && variable(name) > 1)) {
            throw new FabricException(
                    Errno.ENOSYS,
                    "the launcher has started several ranks, but offers neither PMI_FD nor PMIx; set FI_JOB_DIR, FI_JOB_RANK and FI_JOB_SIZE");
        }
        return new Alone();
    }

    private static Rendezvous underTorchrun() {
        int size = variable("WORLD_SIZE");
        boolean oneHost = text("LOCAL_WORLD_SIZE").equals(text("WORLD_SIZE"));
        String id = String.join(
                " ",
                text("MASTER_ADDR"),
                text("MASTER_PORT"),
                text("TORCHELASTIC_RUN_ID"),
                text("TORCHELASTIC_RESTART_COUNT"));
        return size == 1 ? new Alone() : star(variable("RANK"), size, oneHost ? null : text("MASTER_ADDR"), id);
    }

    private static Rendezvous underSrun() {
        int size = variable("SLURM_STEP_NUM_TASKS");
        String host = text("SLURM_STEP_NUM_NODES").equals("1") ? null : firstHost(text("SLURM_STEP_NODELIST"));
        return size == 1
                ? new Alone()
                : star(variable("SLURM_PROCID"), size, host, text("SLURM_JOB_ID") + "." + text("SLURM_STEP_ID"));
    }

    /** Returns the first name in one of Slurm's lists, such as {@code rack[1-2]-node[07,09-12],login}. */
    static String firstHost(String list) {
        return list.replaceAll("\\[(\\d+)[^]]*]", "$1").split(",", -1)[0];
    }

    private static Rendezvous star(int rank, int size, @Nullable String host, String id) {
        claimLauncher();
        int given = PORT.get(Map.of()).intValue();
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
                        id + " " + size + " " + KEY.get(Map.of())));
    }

    static void checkRank(int rank, int size) {
        if (rank < 0 || rank >= size) {
            throw new FabricException(
                    Errno.EINVAL, "a job of " + size + " has no rank " + rank + "; ranks count from 0");
        }
    }

    private static String text(String name) {
        return Objects.requireNonNullElse(System.getenv(name), "").strip();
    }

    private static void claimLauncher() {
        Linux.obstacle().ifPresent(obstacle -> {
            throw new FabricException(Errno.ENOSYS, obstacle);
        });
        if (JOINED.getAndSet(true)) {
            throw new IllegalStateException("a process can join its launcher's job only once");
        }
    }

    private static int variable(String name) {
        return number(name, text(name));
    }

    private static int number(String name, String text) {
        if (!text.strip().matches("\\d{1,9}")) {
            throw new FabricException(
                    Errno.EINVAL,
                    name + (text.isBlank() ? " is not set" : " cannot be '" + text + "'")
                            + ": it must be a whole number");
        }
        return Integer.parseInt(text.strip());
    }

    private record Alone() implements Rendezvous {
        @Override
        public int rank() {
            return 0;
        }

        @Override
        public int size() {
            return 1;
        }

        @Override
        public List<String> exchange(int round, String word, Deadline deadline) {
            return List.of(word);
        }

        @Override
        public void abort(int code) {}

        @Override
        public void close() {}
    }
}
