package io.jfabric.agent;

import io.jfabric.standin.Loopback;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A {@link Program}'s server and its client, each in a JVM of its own. */
final class Deployment implements AutoCloseable {
    static final int SIZE = 4096;

    final Child server;
    final Child client;

    Deployment(Program program, Path directory, String... options) throws IOException {
        List<String> all = new ArrayList<>(List.of(options));
        all.addAll(List.of(
                "-Xmx512m",
                "--sun-misc-unsafe-memory-access=allow",
                "-Djava.util.logging.config.file=/dev/null",
                "-Dslf4j.internal.verbosity=ERROR"));
        String port = "" + Loopback.freePort();
        server = new Child(Side.class, all, "server", program.name(), port, directory.toString());
        server.answer();
        client = new Child(Side.class, all, "client", program.name(), port, directory.toString());
    }

    /** What a turn has taken for each call: microseconds, and bytes that the client has written to descriptors. */
    record Turn(double micros, double written) {}

    Turn run(int millis) throws IOException {
        String[] figures = client.ask(millis).split(" ", -1);
        return new Turn(Double.parseDouble(figures[0]), Double.parseDouble(figures[1]));
    }

    static final class Side {
        public static void main(String[] arguments) {
            try {
                run(
                        arguments[0].equals("server"),
                        Program.valueOf(arguments[1]),
                        Integer.parseInt(arguments[2]),
                        Path.of(arguments[3]));
            } catch (Exception | AssertionError e) {
                e.printStackTrace(System.err);
            }
            Runtime.getRuntime().halt(0);
        }

        private static void run(boolean serves, Program program, int port, Path directory) throws Exception {
            if (serves) {
                program.serve(port, directory);
                IO.readln("ready\n");
                return;
            }
            Program.Echo echo = program.connect(port, directory);
            ByteBuffer request = ByteBuffer.allocate(SIZE);
            for (String line; (line = IO.readln()) != null; ) {
                long written = Loopback.bytesWritten();
                long start = System.nanoTime();
                int calls = 0;
                for (long end = start + Long.parseLong(line) * 1_000_000; System.nanoTime() < end; calls++) {
                    if (!Arrays.equals(
                            echo.call(request.putLong(0, start + calls).array()), request.array())) {
                        throw new AssertionError("the echo differs");
                    }
                }
                IO.println((System.nanoTime() - start) / 1e3 / calls + " "
                        + (Loopback.bytesWritten() - written) / (double) calls);
            }
        }
    }

    @Override
    public void close() {
        try (server) {
            client.close();
        }
    }
}
