package io.jfabric.fabtests.doctor;

import io.jfabric.fabtests.doctor.Finding.Status;
import io.jfabric.os.Linux;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;

/** The checks of the JVM, the process's limits, and what is installed. */
final class HostChecks {
    /** Enough for about a thousand peers. */
    private static final long ENOUGH_DESCRIPTORS = 4096;

    private static final List<String> LAUNCHERS = List.of("mpiexec", "mpirun", "srun", "torchrun");

    private HostChecks() {}

    static Finding java() {
        String jdk = "JDK " + Runtime.version() + " in " + System.getProperty("java.home");
        return Linux.obstacle()
                .map(obstacle -> new Finding("java", Status.FAILED, obstacle, "use such a machine"))
                .orElse(Finding.ok("java", jdk + ", with native access"));
    }

    static Finding descriptors() {
        long limit = limit("Max open files");
        String detail = "a process may open " + limit + " files";
        return limit >= ENOUGH_DESCRIPTORS
                ? Finding.ok("descriptors", detail)
                : new Finding(
                        "descriptors",
                        Status.WARNING,
                        detail + ", and each peer takes up to four",
                        "raise the hard limit: ulimit -n 65536, LimitNOFILE in a systemd unit, or docker run --ulimit nofile=65536");
    }

    static Finding lockedMemory(boolean hasCard) {
        long limit = limit("Max locked memory");
        return limit == Long.MAX_VALUE
                ? Finding.ok("locked memory", "it has no limit")
                : new Finding(
                        "locked memory",
                        hasCard ? Status.WARNING : Status.NOTE,
                        "a process may lock " + (limit >> 10) + " KiB, which limits what an EFA card can reach",
                        "for a card, lift the limit: ulimit -l unlimited, LimitMEMLOCK in a systemd unit, or docker run --ulimit memlock=-1");
    }

    private static long limit(String name) {
        String value = field(Path.of("/proc/self/limits"), name);
        return value.equals("unlimited") ? Long.MAX_VALUE : Long.parseLong(value);
    }

    /** Returns the word that follows a label in one of the kernel's tables, or 0 if the kernel has no such row. */
    private static String field(Path table, String label) {
        try {
            return Files.readAllLines(table).stream()
                    .filter(line -> line.startsWith(label))
                    .map(line -> line.substring(label.length()).strip().split("\\s+", -1)[0])
                    .findFirst()
                    .orElse("0");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Finding cores() {
        BitSet allowed = Linux.allowedCores();
        int usable = Runtime.getRuntime().availableProcessors();
        String detail = "this process may run on "
                + (allowed.cardinality() == 1
                        ? "only the core " + allowed.nextSetBit(0)
                        : allowed.cardinality() + " cores");
        if (usable < allowed.cardinality()) {
            return new Finding(
                    "cores",
                    Status.WARNING,
                    detail + ", but has the time of only " + usable,
                    "polling uses up a CPU quota; give the container whole cores (docker run --cpuset-cpus), or wait with await");
        }
        return usable > 1
                ? Finding.ok("cores", detail)
                : new Finding(
                        "cores",
                        Status.WARNING,
                        detail + ", which its polling and its JIT compiler must share",
                        "give each polling thread a core of its own; see taskset, or the launcher's binding (mpirun --bind-to none)");
    }

    static Finding hugePages() {
        long free = Long.parseLong(field(Path.of("/proc/meminfo"), "HugePages_Free:"));
        return free > 0
                ? Finding.ok("huge pages", free + " are free")
                : new Finding(
                        "huge pages",
                        Status.NOTE,
                        "none is free, so efa's packet buffers use ordinary pages",
                        "for a card, reserve some: sysctl vm.nr_hugepages=512");
    }

    static Finding launchers() {
        List<String> folders =
                List.of(Objects.requireNonNullElse(System.getenv("PATH"), "").split(":", -1));
        List<String> found = LAUNCHERS.stream()
                .filter(name -> folders.stream().anyMatch(folder -> Files.isExecutable(Path.of(folder, name))))
                .toList();
        if (found.isEmpty()) {
            return new Finding(
                    "launchers",
                    Status.NOTE,
                    "none of " + String.join(", ", LAUNCHERS) + " is on the PATH",
                    "fabtests run starts a job on one host; for several hosts, install MPICH or Open MPI");
        }
        return Finding.ok("launchers", "the PATH has " + String.join(", ", found));
    }
}
