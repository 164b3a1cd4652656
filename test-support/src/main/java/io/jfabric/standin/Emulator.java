package io.jfabric.standin;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The stand-in for an EFA card, in {@code test-support/efa-emulator}. It is built once, under the module whose tests
 * run.
 */
public final class Emulator {
    /** Where it is built. */
    public static final Path DIRECTORY = Path.of("target", "efa-emulator").toAbsolutePath();

    private static boolean built;

    private Emulator() {}

    /** Returns the conda environment that has libfabric 2.6.0 and rdma-core, or skips the test. */
    public static Path prefix() {
        String prefix = System.getenv("LIBFABRIC_PREFIX");
        Toolchain.require(
                prefix != null && Files.exists(Path.of(prefix, "lib", "libfabric.so.1")),
                "LIBFABRIC_PREFIX, a conda environment with libfabric=2.6.0 and rdma-core=65,");
        return Path.of(requireNonNull(prefix));
    }

    /** Returns an older libfabric that finds the emulator, or skips the test. Its conda environment stands beside the other, with its version added to the name. */
    public static Path olderLibfabric(String version) throws IOException {
        Path library = Path.of(prefix() + "-" + version, "lib", "libfabric.so.1");
        Toolchain.require(Files.exists(library), library.toString());
        build();
        Path link = DIRECTORY.resolve("lib/libfabric-" + version + ".so"); // it looks for the verbs beside this name
        Files.deleteIfExists(link);
        return Files.createSymbolicLink(link, library);
    }

    private static synchronized void build() {
        if (built) {
            return;
        }
        var _ = prefix();
        var _ = Toolchain.includeOption("rdma/fabric.h");
        Toolchain.requireCompiler();
        try {
            Process build = new ProcessBuilder("../test-support/efa-emulator/build", DIRECTORY.toString())
                    .redirectErrorStream(true)
                    .start();
            String output = build.inputReader().readAllAsString();
            if (build.onExit().join().exitValue() != 0) {
                throw new AssertionError(output);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        built = true;
    }

    /**
     * Returns what puts a process on the card, with some {@code NAME=value} variables. Those with one directory reach
     * each other.
     */
    public static Consumer<ProcessBuilder> on(Path network, String... variables) {
        build();
        return launch -> {
            launch.command().addFirst(DIRECTORY.resolve("run").toString());
            launch.environment().put("EFA_EMULATOR_DIR", network.toString());
            Stream.of(variables)
                    .map(variable -> variable.split("=", 2))
                    .forEach(parts -> launch.environment().put(parts[0], parts[1]));
        };
    }
}
