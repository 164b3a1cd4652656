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

/** Finds out what has started this process. */
public final class Launchers {
    public static final Setting<String> DIRECTORY =
            Setting.text("FI_JOB_DIR", "", "A directory that all ranks share, for a job without a launcher.");
    public static final Setting<String> RANK =
            Setting.text("FI_JOB_RANK", "", "This process's rank in such a job, from 0.");
    public static final Setting<String> SIZE = Setting.text("FI_JOB_SIZE", "", "The number of ranks in such a job.");
    public static final Setting<String> PMIX_LIBRARY =
            Setting.text("FI_JOB_PMIX", "libpmix.so.2", "The PMIx library, for a job under Open MPI's mpirun.");

    /** The variables by which launchers give the size of a job. */
    private static final List<String> SIZES = List.of("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS");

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
        if (System.getenv("PMI_FD") != null) {
            claimLauncher();
            return new Pmi(variable("PMI_FD"), variable("PMI_RANK"), variable("PMI_SIZE"));
        }
        if (System.getenv("PMIX_NAMESPACE") != null) {
            claimLauncher();
            return new Pmix(PMIX_LIBRARY.get(Map.of()));
        }
        if (System.getenv("PMI_PORT") != null
                || SIZES.stream().anyMatch(name -> System.getenv(name) != null && variable(name) > 1)) {
            throw new FabricException(
                    Errno.ENOSYS,
                    "the launcher has started several ranks, but offers neither PMI_FD nor PMIx; give srun --mpi=pmi2, or set FI_JOB_DIR, FI_JOB_RANK and FI_JOB_SIZE");
        }
        return new Alone();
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
        return number(name, Objects.requireNonNullElse(System.getenv(name), ""));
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
        public void close() {}
    }
}
