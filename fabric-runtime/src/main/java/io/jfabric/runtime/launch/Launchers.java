package io.jfabric.runtime.launch;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.os.Linux;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** Finds out what has started this process. */
public final class Launchers {
    /** The variables by which launchers give the size of a job. */
    private static final List<String> SIZES = List.of("PMI_SIZE", "OMPI_COMM_WORLD_SIZE");

    private static final AtomicBoolean JOINED = new AtomicBoolean();

    private Launchers() {}

    /** Connects to the launcher, or else returns a job of one. */
    public static Rendezvous find() {
        String directory = JobSettings.DIRECTORY.get(Map.of());
        String rank = JobSettings.RANK.get(Map.of());
        String size = JobSettings.SIZE.get(Map.of());
        if (!(directory + rank + size).isEmpty()) {
            if (directory.isEmpty()) {
                throw new FabricException(Errno.EINVAL, "FI_JOB_RANK and FI_JOB_SIZE need FI_JOB_DIR too");
            }
            return new SharedDirectory(
                    Path.of(directory), number(JobSettings.RANK.name(), rank), number(JobSettings.SIZE.name(), size));
        }
        if (System.getenv("TORCHELASTIC_RUN_ID") != null) {
            return StarLaunchers.torchrun();
        }
        // Open MPI's mpirun closes the PMI_FD of a launcher that has started it, and leaves the variable.
        if (System.getenv("PMI_FD") != null
                && (System.getenv("OMPI_COMM_WORLD_SIZE") == null || System.getenv("PMIX_NAMESPACE") == null)) {
            claimLauncher();
            return new Pmi(variable("PMI_FD"), variable("PMI_RANK"), variable("PMI_SIZE"));
        }
        if (System.getenv("PMIX_NAMESPACE") != null) {
            claimLauncher();
            return new Pmix(new PmixLibrary(pmixLibrary()));
        }
        if (System.getenv("MASTER_ADDR") != null
                && System.getenv("WORLD_SIZE") != null
                && System.getenv("RANK") != null) {
            return StarLaunchers.torchrun();
        }
        if (System.getenv("SLURM_STEP_NUM_TASKS") != null) {
            return StarLaunchers.srun();
        }
        if (System.getenv("PMI_PORT") != null
                || SIZES.stream().anyMatch(name -> System.getenv(name) != null && variable(name) > 1)) {
            throw new FabricException(
                    Errno.ENOSYS,
                    "the launcher has started several ranks, but offers neither PMI_FD nor PMIx; set FI_JOB_DIR, FI_JOB_RANK and FI_JOB_SIZE");
        }
        return new Alone();
    }

    /** A client must be of its server's version, so the library is the one that the nearest launcher has mapped. */
    private static String pmixLibrary() {
        String given = JobSettings.PMIX_LIBRARY.get(Map.of());
        return !given.isEmpty()
                ? given
                : Stream.iterate(
                                ProcessHandle.current().parent(),
                                Optional::isPresent,
                                child -> child.orElseThrow().parent())
                        .flatMap(ancestor -> mappedFiles(ancestor.orElseThrow()))
                        .filter(file -> file.contains("/libpmix.so.2") && Files.exists(Path.of(file)))
                        .findFirst()
                        .orElse("libpmix.so.2");
    }

    private static Stream<String> mappedFiles(ProcessHandle process) {
        try {
            return Files.readAllLines(Path.of("/proc/" + process.pid() + "/maps")).stream()
                    .map(line -> line.replaceFirst("^[^/]*", ""));
        } catch (IOException ofAnotherUser) {
            return Stream.empty();
        }
    }

    static String text(String name) {
        return Objects.requireNonNullElse(System.getenv(name), "").strip();
    }

    static void claimLauncher() {
        Linux.obstacle().ifPresent(obstacle -> {
            throw new FabricException(Errno.ENOSYS, obstacle);
        });
        if (JOINED.getAndSet(true)) {
            throw new IllegalStateException("a process can join its launcher's job only once");
        }
    }

    static int variable(String name) {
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

    static final class Alone extends Rendezvous {
        Alone() {
            super(0, 1);
        }

        @Override
        List<String> exchange(int round, String word, Deadline deadline) {
            return List.of(word);
        }

        @Override
        public void abort(int code) {}

        @Override
        public void close() {}
    }
}
