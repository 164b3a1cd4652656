package io.jfabric.standin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The C compiler and the drivers' headers. */
public final class Toolchain {
    private static final String PROBE = """
            #include <pthread.h>
            #include <stdio.h>
            #include <sys/syscall.h>
            int main(void) { return 0; }
            """;

    /** Whether a program that uses the C library's and the kernel's headers can be built. */
    private static final class Compiler {
        static final boolean WORKS = works();

        private static boolean works() {
            try {
                return run(PROBE, "-xc", "-", "-o", "/dev/null").succeeded();
            } catch (IOException missing) {
                return false;
            }
        }
    }

    private record Result(boolean succeeded, String output) {}

    private Toolchain() {}

    /**
     * Skips the test if something is missing, or fails it under {@code -Djfabric.test.requireTools}. A test that
     * asks must be one of JUnit's own: jqwik takes a skip for a discarded try, or for an error.
     */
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
        requireCompiler();
        try {
            Result result = run(input, options);
            if (!result.succeeded()) {
                throw new AssertionError(result.output());
            }
            return result.output();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Skips the test unless C programs can be built. */
    public static void requireCompiler() {
        require(Compiler.WORKS, "a C compiler with the headers of the C library and the kernel");
    }

    private static Result run(String input, String... options) throws IOException {
        ProcessBuilder builder = new ProcessBuilder("cc", "-Wall", "-Wextra", "-Werror").redirectErrorStream(true);
        builder.command().addAll(List.of(options));
        Process compiler = builder.start();
        try (BufferedWriter source = compiler.outputWriter()) {
            source.write(input);
        }
        String output = compiler.inputReader().readAllAsString();
        return new Result(compiler.onExit().join().exitValue() == 0, output);
    }

    /** Makes some files. */
    interface Build {
        void run() throws IOException;
    }

    /**
     * Runs a build, unless a directory's last one of that name had the same inputs. Tests run in several processes at once, and
     * none may write a file anew that another is loading.
     */
    static synchronized void buildOnce(Path directory, String name, String inputs, Build build) {
        Path stamp = directory.resolve(name + ".inputs");
        try (FileChannel lock =
                        FileChannel.open(Files.createDirectories(directory).resolve("lock"), CREATE, WRITE);
                FileLock _ = lock.lock()) {
            if (!Files.exists(stamp) || !Files.readString(stamp).equals(inputs)) {
                Files.deleteIfExists(stamp);
                build.run();
                Files.writeString(stamp, inputs);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns one of this package's resources. */
    static String textOf(String name) {
        try (InputStream source = requireNonNull(Toolchain.class.getResourceAsStream(name), name)) {
            return new String(source.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Copies some of this package's resources into a directory. */
    static void unpack(Path directory, String... names) {
        try {
            for (String name : names) {
                Files.writeString(Files.createDirectories(directory).resolve(name), textOf(name));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
