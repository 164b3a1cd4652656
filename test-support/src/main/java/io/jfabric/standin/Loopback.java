package io.jfabric.standin;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/** What tests need of loopback, in ways that other programs on the machine cannot disturb. */
public final class Loopback {
    private Loopback() {}

    /** Returns the bytes that this process has written to its descriptors, which the JDK's sockets are among. */
    public static long bytesWritten() {
        try {
            return Long.parseLong(
                    Files.readAllLines(Path.of("/proc/self/io")).get(1).replace("wchar: ", ""));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns a free port below those that Linux gives out, so that no other program's connection takes it meanwhile. */
    public static int freePort() {
        while (true) {
            try (ServerSocket probe = new ServerSocket(
                    ThreadLocalRandom.current().nextInt(10_000, 32_000), 1, InetAddress.getLoopbackAddress())) {
                return probe.getLocalPort();
            } catch (BindException taken) {
                // so try another
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
