package io.jfabric.standin;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The C compiler and the drivers' headers. */
public final class Toolchain {
    private Toolchain() {}

    /** Skips the test if something is missing, or fails it under {@code -Djfabric.test.requireTools}. */
    public static void require(boolean present, String what) {
        if (!present && Boolean.getBoolean("jfabric.test.requireTools")) {
            throw new AssertionError(what + " is missing");
        }
        assumeTrue(present, what + " is missing");
    }

    /** Returns the option that lets the compiler find a header, which is sought under {@code CUDA_HOME} too. */
    public static String includeOption(String header) {
        Optional<Path> directory = Stream.of(System.getenv("CUDA_HOME"), "/usr/local/cuda", "/usr")
                .filter(Objects::nonNull)
                .map(home -> Path.of(home, "include"))
                .filter(include -> Files.exists(include.resolve(header)))
                .findFirst();
        require(directory.isPresent(), "the header " + header);
        return "-idirafter" + directory.orElseThrow();
    }

    /** Runs the compiler with every warning as an error, and returns what it prints. */
    public static String compile(String input, String... options) {
        ProcessBuilder builder = new ProcessBuilder("cc", "-Wall", "-Wextra", "-Werror").redirectErrorStream(true);
        builder.command().addAll(List.of(options));
        Process compiler;
        try {
            compiler = builder.start();
        } catch (IOException e) {
            require(false, "the C compiler");
            throw new UncheckedIOException(e);
        }
        try {
            try (BufferedWriter source = compiler.outputWriter()) {
                source.write(input);
            }
            String output = compiler.inputReader().readAllAsString();
            if (compiler.onExit().join().exitValue() != 0) {
                throw new AssertionError(output);
            }
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Copies some of this package's resources into a directory. */
    static void unpack(Path directory, String... names) {
        for (String name : names) {
            try (InputStream source = requireNonNull(Toolchain.class.getResourceAsStream(name), name)) {
                Files.createDirectories(directory);
                Files.write(directory.resolve(name), source.readAllBytes());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
