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

    private static final Path SOURCES = Path.of("../test-support/efa-emulator");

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
    public static Path olderLibfabric(String version) {
        Path library = Path.of(prefix() + "-" + version, "lib", "libfabric.so.1");
        Toolchain.require(Files.exists(library), library.toString());
        build();
        Path link = DIRECTORY.resolve("lib/libfabric-" + version + ".so"); // it looks for the verbs beside this name
        Toolchain.buildOnce(DIRECTORY, "libfabric-" + version, library.toString(), () -> {
            Files.deleteIfExists(link);
            Files.createSymbolicLink(link, library);
        });
        return link;
    }

    private static void build() {
        Path prefix = prefix();
        var _ = Toolchain.includeOption("rdma/fabric.h");
        Toolchain.requireCompiler();
        Toolchain.buildOnce(DIRECTORY, "emulator", prefix + " " + lastChange(), () -> {
            Process build = new ProcessBuilder(SOURCES.resolve("build").toString(), DIRECTORY.toString())
                    .redirectErrorStream(true)
                    .start();
            String output = build.inputReader().readAllAsString();
            if (build.onExit().join().exitValue() != 0) {
                throw new AssertionError(output);
            }
        });
    }

    private static long lastChange() {
        try (Stream<Path> files = Files.walk(SOURCES)) {
            return files.mapToLong(file -> file.toFile().lastModified()).max().orElseThrow();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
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
